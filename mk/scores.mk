# The figures in the model cards, docs/results.md and docs/scoring.md.

SCORES := $(RUNS)/scores
ENGLISH := en en-large en-fast
OTHER_TREEBANKS := oll umuc
OTHER_GENRES := $(SCORES)/other-genres

.PHONY: scores scores-dev scores-other-genres $(ENGLISH:%=scores-%) analysis search cues agreement

scores: $(ENGLISH:%=scores-%) ## Score the English models on GUM test, into their cards

# The stem is the model.
$(ENGLISH:%=scores-%): scores-%: $(foreach input,end-to-end no-paragraphs tokenised gold-edus,$(SCORES)/%/$(input).json)
	$(EXPERIMENT).card $(GUM)/test/dis $(SCORES)/$* models/$*/README.md

scores-dev: $(ENGLISH:%=$(SCORES)/%/dev-text.json) ## Score the English models on GUM dev, into docs/results.md
	$(EXPERIMENT).dev_scores $(GUM)/dev/dis docs/results.md $^

scores-other-genres: ## Score the English models on two other treebanks, into docs/results.md
scores-other-genres: $(foreach treebank,$(OTHER_TREEBANKS),$(ENGLISH:%=$(OTHER_GENRES)/$(treebank)/%.json))
	$(EXPERIMENT).other_genres $(OTHER_GENRES) docs/results.md $(ENGLISH)

PARSE = mkdir -p $(@D) && $(BIN)/rst-parse --model $* --to json

$(SCORES)/%/end-to-end.json: models/%/manifest.json | $(INSTALLED)
	mkdir -p $(@D)
	$(BIN)/rst-serve -- sh -c '$(BIN)/rst-seg --model $* $(GUM)/test/text | $(BIN)/rst-parse --to json' > $@

$(SCORES)/%/no-paragraphs.json: models/%/manifest.json | $(SCORES)/one-line
	$(PARSE) $(SCORES)/one-line > $@

$(SCORES)/%/tokenised.json: models/%/manifest.json | $(SCORES)/tokenised
	$(PARSE) $(SCORES)/tokenised > $@

$(SCORES)/%/gold-edus.json: models/%/manifest.json | $(INSTALLED)
	$(PARSE) $(GUM)/test/conllu > $@

$(SCORES)/%/dev.json: models/%/manifest.json | $(INSTALLED)
	$(PARSE) $(GUM)/dev/conllu > $@

$(SCORES)/%/dev-text.json: models/%/manifest.json | $(INSTALLED)
	$(PARSE) $(GUM)/dev/text > $@

$(SCORES)/%/dev-greedy.json: models/%/manifest.json | $(INSTALLED)
	$(PARSE) --beam 1 $(GUM)/dev/conllu > $@

define parse_treebank
$(OTHER_GENRES)/$1/%.json: models/%/manifest.json | $(OTHER_GENRES)/$1/text
	$$(PARSE) $$(@D)/text > $$@
endef
$(foreach treebank,$(OTHER_TREEBANKS),$(eval $(call parse_treebank,$(treebank))))

.PRECIOUS: $(OTHER_GENRES)/%/text
$(OTHER_GENRES)/%/text: | $(INSTALLED)
	mkdir -p $(@D)
	$(BIN)/rst-convert --quiet --to json $$(LC_ALL=C ls $(CORPORA)/eng.$*/all/*.rs3 | awk 'NR % 4 == 1') > $(@D)/sample.json
	$(EXPERIMENT).detokenize $(@D)/sample.json $(@D)

$(SCORES)/one-line: | $(INSTALLED)
	mkdir -p $@
	for text in $(GUM)/test/text/*; do tr -s '\n' ' ' < $$text > $@/$${text##*/}; done

# GUM's own words with a space between each, as its trees have them, and a blank line between paragraphs.
$(SCORES)/tokenised: | $(INSTALLED)
	mkdir -p $@
	for file in $(GUM)/test/conllu/*; do \
		awk -F'\t' '/^# newpar( |$$)/ { printf "\n\n" } $$1 ~ /^[0-9]+$$/ { printf "%s ", $$2 }' $$file \
			> $@/$$(basename $$file .conllu).txt; \
	done

analysis: $(SCORES)/en/dev.json ## Break down en's errors on GUM dev
	$(EXPERIMENT).analysis $(GUM)/dev/dis $(GUM)/dev/conllu $< docs/results.md

search: $(SCORES)/en/dev-greedy.json $(SCORES)/en/dev.json ## Compare greedy search with the default on GUM dev
	$(BIN)/rst-eval --labels coarse $(GUM)/dev/dis $^

cues: $(INSTALLED) ## Count the plainly cued relations that the English models get right, into docs/results.md
	$(EXPERIMENT).cues.check examples/cues/suite.tsv $(ENGLISH) --page docs/results.md

agreement: $(INSTALLED) ## Score RSTmulti's two annotators against each other
	$(BIN)/rst-eval --quiet $(CORPORA)/eng.rstmulti/all/annotator1 $(CORPORA)/eng.rstmulti/all/annotator2
