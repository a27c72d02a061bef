# The figures in the model card and in docs/scoring.md.

SCORES := $(RUNS)/scores
EN := models/en/manifest.json

.PHONY: scores beam limits agreement

scores: $(addprefix $(SCORES)/,gold-edus.dis end-to-end.dis no-paragraphs.dis) ## Score en on GUM test, into its card
	$(EXPERIMENT).card $(GUM)/test/dis $(SCORES) models/en/README.md

$(SCORES)/gold-edus.dis: $(EN) | $(INSTALLED)
	mkdir -p $(@D)
	$(BIN)/rst-parse $(GUM)/test/conllu > $@

$(SCORES)/end-to-end.dis: $(EN) | $(INSTALLED)
	mkdir -p $(@D)
	$(BIN)/rst-seg $(GUM)/test/text | $(BIN)/rst-parse > $@

$(SCORES)/no-paragraphs.dis: $(EN) | $(INSTALLED)
	mkdir -p $(@D)/one-line
	for text in $(GUM)/test/text/*; do tr -s '\n' ' ' < $$text > $(@D)/one-line/$${text##*/}; done
	$(BIN)/rst-parse $(@D)/one-line > $@

beam: $(INSTALLED) ## Compare greedy search with a beam of 5 on GUM dev
	PATH="$(BIN):$$PATH" $(MAKE) -C examples/experiment GOLD=$(abspath $(GUM))/dev/conllu OUT=$(abspath $(SCORES))/beam

limits: $(INSTALLED) ## Measure time and memory on very long documents
	$(EXPERIMENT).limits $(GUM)/train/text

agreement: $(INSTALLED) ## Score RSTmulti's two annotators against each other
	$(BIN)/rst-eval --quiet $(CORPORA)/eng.rstmulti/all/annotator1 $(CORPORA)/eng.rstmulti/all/annotator2
