# The English models' signal heads, and the figures on signals in their cards and in docs/results.md.

SIGNALS := $(RUNS)/signal-scores
ALL_EDGES := --min-edge-probability 0 --to json

.PHONY: signals $(ENGLISH:%=signals-%) signal-scores $(ENGLISH:%=signal-scores-%) signal-baseline signal-cost

signals: $(ENGLISH:%=signals-%) ## Rebuild the signal heads; signals-en rebuilds one. A rebuilt model needs it

$(ENGLISH:%=signals-%): signals-%: $(RUNS)/signals/%/trained
	cp $(<D)/signals.json $(<D)/signals.safetensors models/$*/

# A head fits only the weights that it was trained on.
$(ENGLISH:%=$(RUNS)/signals/%/trained): $(RUNS)/signals/%/trained: $(CONFIGS)/signals/%.toml models/%/weights.safetensors | $(INSTALLED)
	CORPORA=$(CORPORA) RUNS=$(RUNS) $(BIN)/rst-train $< --output $(@D) --resume --force $(TRAIN_FLAGS)
	touch $@

signal-scores: $(ENGLISH:%=signal-scores-%) ## Score the signal heads on GUM test, into the models' cards

$(ENGLISH:%=signal-scores-%): signal-scores-%: $(SIGNALS)/%/gold-trees.json $(SIGNALS)/%/raw-text.json
	$(EXPERIMENT).signals.tables $(GUM) models/$*/README.md $(<D)

# Going through dis leaves the gold signals behind.
$(SIGNALS)/%/gold-trees.json: models/%/signals.json | $(INSTALLED)
	mkdir -p $(@D)
	$(BIN)/rst-convert --quiet --to dis $(GUM)/test/rs4 | $(BIN)/rst-signal --model $* $(ALL_EDGES) > $@

$(SIGNALS)/%/raw-text.json: models/%/signals.json | $(INSTALLED)
	mkdir -p $(@D)
	$(BIN)/rst-signal --model $* $(ALL_EDGES) $(GUM)/test/text > $@

signal-baseline: $(INSTALLED) ## Score signals from word lists on GUM dev and test
	$(EXPERIMENT).signals.tables $(GUM) docs/results.md

signal-cost: $(INSTALLED) ## Measure how much time signals add to parsing
	$(EXPERIMENT).signals.cost $(GUM)/dev/text docs/results.md
