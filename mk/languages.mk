# The figures in the card of `multi`. SPLIT=dev with another CARD scores the dev sets.

SPLIT ?= test
CARD ?= models/multi/README.md
MULTI := $(SCORES)/multi/$(SPLIT)
MULTI_MODELS := models/multi/manifest.json models/multi-stage1/manifest.json

TREES_de := deu.pcc
TREES_fa := fas.prstc
TREES_zh := zho.gcdt
TREES_ru := rus.rrg

disrpt_tok = $(CORPORA)/disrpt/$(DISRPT_$1)/$(DISRPT_$1)_$(SPLIT).tok
treebank = $(if $(TREES_$1),$(CORPORA)/$(TREES_$1)/$(SPLIT),$(basename $(call disrpt_tok,$1)).rels)
# DISRPT has no Russian corpus of ours.
segmented = $(if $(DISRPT_$1),$(call disrpt_tok,$1),$(call treebank,$1))

.PHONY: scores-multi left-out self-training german-stages

scores-multi: ## Score multi in its nine languages, into its card
scores-multi: $(foreach language,$(DISRPT_LANGUAGES) ru,$(MULTI)/$(language)-edus/done) $(foreach language,de fa zh ru es pt nl eu,$(MULTI)/$(language)-trees/done)
	$(EXPERIMENT).multi_card $(MULTI) docs/results/segmenter $(CARD)

# Each folder gets the gold documents, their detokenised text, and what the model makes of them.
$(MULTI)/%-edus/done: $(MULTI_MODELS) | $(INSTALLED)
	$(EXPERIMENT).detokenize $(call segmented,$*) $(@D)
	$(BIN)/rst-seg --quiet --lang $* $(call segmented,$*) > $(@D)/tokenised.conllu
	$(BIN)/rst-seg --lang $* $(@D)/text > $(@D)/raw.conllu
	touch $@

$(MULTI)/%-trees/done: $(MULTI_MODELS) | $(INSTALLED)
	$(EXPERIMENT).detokenize $(call treebank,$*) $(@D)
	$(BIN)/rst-parse --lang $* --to json $(@D)/text > $(@D)/raw.json
	touch $@

german-stages: $(SCORES)/multi-stage1/de-dev.json $(SCORES)/multi/de-dev.json ## Compare multi's stages on German dev
	$(BIN)/rst-eval $(SCORES)/de-dev/gold.json $^

$(SCORES)/%/de-dev.json: models/%/manifest.json | $(SCORES)/de-dev
	$(PARSE) --lang de $(SCORES)/de-dev/text > $@

$(SCORES)/de-dev: | $(INSTALLED)
	$(EXPERIMENT).detokenize $(CORPORA)/$(TREES_de)/dev $@

TRIALS := $(RUNS)/multi-trials
LEFT_OUT := $(foreach language,nl de es eu zh,$(MULTI)/$(language)-trees/left-out.json) $(MULTI)/fr-edus/left-out.conllu

left-out: $(LEFT_OUT) ## Score a short run on languages that it left out, into docs/languages.md
	$(EXPERIMENT).multi_trials left-out docs/languages.md $(TRIALS)/left-out $^

$(MULTI)/%-trees/left-out.json: $(TRIALS)/left-out/trained $(MULTI)/%-trees/done
	$(BIN)/rst-parse --model $(<D) --lang $* --to json $(@D)/text > $@

$(MULTI)/%-edus/left-out.conllu: $(TRIALS)/left-out/trained $(MULTI)/%-edus/done
	$(BIN)/rst-seg --model $(<D) --lang $* $(@D)/text > $@

self-training: $(TRIALS)/portuguese/trained $(TRIALS)/self-trained/trained ## Try model-labelled text, into multi's card
	$(EXPERIMENT).multi_trials self-training $(CARD) $(^D)

$(TRIALS)/self-trained/trained: $(TRIALS)/bosque.json

$(TRIALS)/bosque.json: | $(INSTALLED)
	mkdir -p $(@D)
	$(BIN)/rst-parse --lang pt --to json $(CORPORA)/ud/Portuguese-Bosque/pt_bosque-ud-dev.conllu > $@
