# Rebuilding the shipped models from $(CORPORA). A stage that has finished is kept, and one that was cut short resumes;
# delete its folder in $(RUNS) to train it again.

UNLABELLED ?= $(CORPORA)/unlabelled/eng
TEACHER_TREES := examples/teacher-trees.jsonl
TEACHER_WORDS ?= 120000
TOKENIZERS := en de pt es nl eu fa zh ru

.PHONY: en en-large multi teacher-trees tokenizers $(TOKENIZERS:%=tokenizer-%)

en en-large multi: %: $(RUNS)/%/trained
	cp $(addprefix $(<D)/,manifest.json weights.safetensors) models/$@/

en: ## Rebuild the model en
en-large: ## Rebuild the model en-large
multi: ## Rebuild the model multi

.PRECIOUS: $(RUNS)/%/trained
$(RUNS)/%/trained: $(CONFIGS)/%.toml | $(INSTALLED)
	CORPORA=$(CORPORA) RUNS=$(RUNS) $(BIN)/rst-train $< --output $(@D) --resume $(TRAIN_FLAGS)
	touch $@

teacher-trees: $(INSTALLED) ## Label the texts in UNLABELLED with en-large
	$(EXPERIMENT).teacher $(UNLABELLED) $(TEACHER_TREES) --label-with en-large --words $(TEACHER_WORDS)

$(RUNS)/teacher.json: $(TEACHER_TREES) | $(INSTALLED)
	$(EXPERIMENT).teacher $(UNLABELLED) $< --output $@

tokenizers: $(TOKENIZERS:%=tokenizer-%) ## Rebuild the tokenizers; tokenizer-de rebuilds one

$(TOKENIZERS:%=tokenizer-%): tokenizer-%: $(RUNS)/tokenizers/%/trained
	cp $(<D)/model.udpipe models/tokenizers/$*.udpipe
