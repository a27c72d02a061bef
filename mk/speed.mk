# The figures in docs/speed.md. Run these on an idle machine.

BENCH_MODELS ?= en-fast en en-large
# For limits and precision.
MODEL ?= en
DIPO := $(RUNS)/dipo

.PHONY: bench limits precision

bench: $(INSTALLED) $(DIPO)/.installed ## Time each model on GUM dev, beside dipo
	$(EXPERIMENT).bench $(GUM)/dev/text $(GUM)/dev/rs4 docs/speed.md $(BENCH_MODELS:%=--model %) --peer $(DIPO)/bin/python

$(DIPO)/.installed:
	$(PYTHON) -m venv $(DIPO)
	$(DIPO)/bin/pip install --quiet --constraint constraints.txt dipo==0.2.1
	touch $@

limits: $(INSTALLED) ## Time long documents, long streams and a shell loop under rst-serve
	$(EXPERIMENT).limits $(GUM)/dev/text $(GUM)/train/text docs/speed.md --model $(MODEL)

precision: $(SCORES)/$(MODEL)/dev-fp32.json $(SCORES)/$(MODEL)/dev.json ## Compare fp32 with the default precision on GUM dev
	$(BIN)/rst-eval $(GUM)/dev/dis $^

$(SCORES)/%/dev-fp32.json: models/%/manifest.json | $(INSTALLED)
	$(PARSE) --precision fp32 $(GUM)/dev/conllu > $@
