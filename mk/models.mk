# Rebuilding the shipped models from $(CORPORA). A run that was cut short resumes; delete its folder in $(RUNS) to
# train it again.

UNLABELLED ?= $(CORPORA)/unlabelled/eng
TEACHER_TREES := examples/teacher-trees
TEACHER_PARTS = $(sort $(wildcard $(TEACHER_TREES)/*.jsonl.xz))
PHRASE_PART = $(word 2,$(TEACHER_PARTS))
TEACHER ?= en en-large
TEACHER_WORDS ?= 320000
FEW_PHRASES := --citations 0.04 --references 0.1 --formulae 0.02
MODELS := en en-large en-fast multi
ENGLISH_RUNS := $(patsubst %,$(RUNS)/%/trained,en en-large en-fast)
CUES := $(RUNS)/cues/written.json
TOKENIZERS := $(basename $(notdir $(wildcard $(CONFIGS)/tokenizers/*.toml)))

.PHONY: $(MODELS) teacher-trees teacher-score tokenizers $(TOKENIZERS:%=tokenizer-%)

$(MODELS): %: $(RUNS)/%/trained
	cp $(<D)/*.json $(<D)/weights.safetensors models/$@/

en: ## Rebuild the model en
en-large: ## Rebuild the model en-large
en-fast: ## Rebuild the model en-fast
multi: ## Rebuild the model multi

.PRECIOUS: $(RUNS)/%/trained
$(RUNS)/%/trained: $(CONFIGS)/%.toml | $(INSTALLED)
	CORPORA=$(CORPORA) RUNS=$(RUNS) $(BIN)/rst-train $< --output $(@D) --resume --force $(TRAIN_FLAGS)
	touch $@

$(MODELS:%=$(RUNS)/%/trained): $(CUES)
$(ENGLISH_RUNS): $(RUNS)/teacher.json $(RUNS)/teacher-sample.json $(RUNS)/teacher-phrases.json

$(CUES): $(wildcard examples/cues/*.txt) | $(INSTALLED)
	$(EXPERIMENT).cues.build $(GUM)/train $(UNLABELLED) $(TEACHER_TREES) $(@D)

teacher-trees: $(INSTALLED) ## Have TEACHER label more of the texts in UNLABELLED, as a new part
	$(EXPERIMENT).teacher.label $(UNLABELLED) $(TEACHER_TREES) $(TEACHER:%=--model %) --words $(TEACHER_WORDS)

teacher-score: $(INSTALLED) ## Score TEACHER on the raw text of GUM dev
	rm -rf $(RUNS)/teacher-dev
	$(EXPERIMENT).teacher.label $(GUM)/dev/text $(RUNS)/teacher-dev $(TEACHER:%=--model %) --words $(TEACHER_WORDS)
	$(EXPERIMENT).teacher.restore $(GUM)/dev/text $(RUNS)/teacher-dev/01-* --output $(RUNS)/teacher-dev/trees.json
	$(BIN)/rst-eval --labels coarse $(GUM)/dev/dis $(RUNS)/teacher-dev/trees.json

$(RUNS)/teacher.json: $(TEACHER_PARTS) | $(INSTALLED)
	$(EXPERIMENT).teacher.restore $(UNLABELLED) $^ $(FEW_PHRASES) --output $@

# A stage may read this beside teacher-phrases.json, so the two must share no text.
$(RUNS)/teacher-sample.json: $(filter-out $(PHRASE_PART),$(TEACHER_PARTS)) | $(INSTALLED)
	$(EXPERIMENT).teacher.restore $(UNLABELLED) $^ --words 150000 $(FEW_PHRASES) --output $@

# A last stage reads this beside GUM, which alone would teach it to cut these phrases again.
$(RUNS)/teacher-phrases.json: $(PHRASE_PART) | $(INSTALLED)
	$(EXPERIMENT).teacher.restore $(UNLABELLED) $^ --citations 0.25 --references 0.7 --formulae 0.2 --output $@

tokenizers: $(TOKENIZERS:%=tokenizer-%) ## Rebuild the tokenizers; tokenizer-de rebuilds one

$(TOKENIZERS:%=tokenizer-%): tokenizer-%: $(RUNS)/tokenizers/%/trained
	cp $(<D)/model.udpipe models/tokenizers/$*.udpipe
