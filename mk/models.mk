# Rebuilding the shipped models from $(CORPORA). A stage that has finished is kept, and one that was cut short resumes;
# delete its folder in $(RUNS) to train it again.

UNLABELLED ?= $(CORPORA)/unlabelled/eng
TEACHER_TREES := examples/teacher-trees
TEACHER_PARTS = $(sort $(wildcard $(TEACHER_TREES)/*.jsonl.xz))
TEACHER ?= en en-large
TEACHER_WORDS ?= 320000
FEW_PHRASES := --citations 0.04 --references 0.1 --formulae 0.02
MODELS := en en-large en-fast multi
CUES := $(RUNS)/cues/written.json
TOKENIZERS := $(basename $(notdir $(wildcard $(CONFIGS)/tokenizers/*.toml)))

.PHONY: $(MODELS) teacher-trees teacher-score tokenizers $(TOKENIZERS:%=tokenizer-%)

$(MODELS): %: $(RUNS)/%-mean/manifest.json
	cp $(<D)/*.json $(<D)/weights.safetensors models/$@/

en: ## Rebuild the model en
en-large: ## Rebuild the model en-large
en-fast: ## Rebuild the model en-fast
multi: ## Rebuild the model multi

.PRECIOUS: $(RUNS)/%/trained
$(RUNS)/%/trained: $(CONFIGS)/%.toml | $(INSTALLED)
	CORPORA=$(CORPORA) RUNS=$(RUNS) $(BIN)/rst-train $< --output $(@D) --resume --force $(TRAIN_FLAGS)
	touch $@

$(RUNS)/en-stage1/trained $(RUNS)/en-fast-stage1/trained: $(RUNS)/teacher.json
$(RUNS)/en-stage2/trained: $(RUNS)/en-stage1/trained
$(RUNS)/en-stage3/trained: $(RUNS)/en-stage2/trained $(RUNS)/teacher-sample.json
$(RUNS)/en-stage4/trained: $(RUNS)/en-stage3/trained $(RUNS)/teacher-phrases.json
$(RUNS)/en/trained: $(RUNS)/en-stage4/trained $(CUES)
$(RUNS)/en-mean/manifest.json: $(RUNS)/en-stage4/trained $(RUNS)/en/trained
$(RUNS)/en-fast-stage2/trained: $(RUNS)/en-fast-stage1/trained $(RUNS)/en-stage1/trained
$(RUNS)/en-fast-stage3/trained: $(RUNS)/en-fast-stage2/trained
$(RUNS)/en-fast-stage4/trained: $(RUNS)/en-fast-stage3/trained $(RUNS)/teacher-all.json
$(RUNS)/en-fast-stage5/trained: $(RUNS)/en-fast-stage4/trained $(RUNS)/teacher-phrases.json
$(RUNS)/en-fast/trained: $(RUNS)/en-fast-stage5/trained $(CUES) $(RUNS)/teacher-small.json
$(RUNS)/en-fast-mean/manifest.json: $(RUNS)/en-fast-stage5/trained $(RUNS)/en-fast/trained
$(RUNS)/en-large-stage2/trained: $(RUNS)/en-large-stage1/trained $(RUNS)/teacher-by-en.json
$(RUNS)/en-large-stage3/trained: $(RUNS)/en-large-stage2/trained $(RUNS)/teacher-phrases.json
$(RUNS)/en-large/trained: $(RUNS)/en-large-stage3/trained $(CUES)
$(RUNS)/en-large-mean/manifest.json: $(RUNS)/en-large-stage3/trained $(RUNS)/en-large/trained
$(RUNS)/multi-stage2/trained: $(RUNS)/multi-stage1/trained
$(RUNS)/multi-stage2-mean/manifest.json: $(RUNS)/multi-stage1/trained $(RUNS)/multi-stage2/trained
$(RUNS)/multi-stage3/trained: $(RUNS)/multi-stage2-mean/manifest.json $(CUES)
$(RUNS)/multi/trained: $(RUNS)/multi-stage1/trained $(CUES)
$(RUNS)/multi-mean/manifest.json: $(RUNS)/multi-stage3/trained $(RUNS)/multi/trained

# The mean of two stages keeps most of what each has learnt.
# This is the earlier one's share, chosen on dev and on short texts.
SHARE = 0.35
$(RUNS)/en-mean/manifest.json: SHARE = 0.2
$(RUNS)/en-fast-mean/manifest.json: SHARE = 0.45
$(RUNS)/multi-stage2-mean/manifest.json: SHARE = 0.45
$(RUNS)/multi-mean/manifest.json: SHARE = 0.5
$(RUNS)/%-mean/manifest.json:
	CORPORA=$(CORPORA) RUNS=$(RUNS) $(EXPERIMENT).average $(CONFIGS)/$*.toml $(^D) $(@D) --share $(SHARE)

$(CUES): $(wildcard examples/cues/*.txt) | $(INSTALLED)
	$(EXPERIMENT).cues.build $(GUM)/train $(UNLABELLED) $(TEACHER_TREES) $(@D)

teacher-trees: $(INSTALLED) ## Have TEACHER label more of the texts in UNLABELLED, as a new part
	$(EXPERIMENT).teacher.label $(UNLABELLED) $(TEACHER_TREES) $(TEACHER:%=--model %) --words $(TEACHER_WORDS)

teacher-score: $(INSTALLED) ## Score TEACHER on the raw text of GUM dev
	rm -rf $(RUNS)/teacher-dev
	$(EXPERIMENT).teacher.label $(GUM)/dev/text $(RUNS)/teacher-dev $(TEACHER:%=--model %) --words $(TEACHER_WORDS)
	$(EXPERIMENT).teacher.restore $(GUM)/dev/text $(RUNS)/teacher-dev/01-* --output $(RUNS)/teacher-dev/trees.json
	$(BIN)/rst-eval --labels coarse $(GUM)/dev/dis $(RUNS)/teacher-dev/trees.json

$(RUNS)/teacher.json: $(firstword $(TEACHER_PARTS)) | $(INSTALLED)
	$(EXPERIMENT).teacher.restore $(UNLABELLED) $^ --output $@

$(RUNS)/teacher-all.json: $(TEACHER_PARTS) | $(INSTALLED)
	$(EXPERIMENT).teacher.restore $(UNLABELLED) $^ --citations 0.03 --output $@

$(RUNS)/teacher-by-en.json: $(wordlist 3,4,$(TEACHER_PARTS)) | $(INSTALLED)
	$(EXPERIMENT).teacher.restore $(UNLABELLED) $^ $(FEW_PHRASES) --output $@

$(RUNS)/teacher-small.json: $(firstword $(TEACHER_PARTS)) | $(INSTALLED)
	$(EXPERIMENT).teacher.restore $(UNLABELLED) $^ --words 300000 $(FEW_PHRASES) --output $@

$(RUNS)/teacher-sample.json: $(TEACHER_PARTS) | $(INSTALLED)
	$(EXPERIMENT).teacher.restore $(UNLABELLED) $^ --words 800000 $(FEW_PHRASES) --output $@

# A last stage reads this beside GUM, which alone would teach it to cut these phrases again.
$(RUNS)/teacher-phrases.json: $(word 2,$(TEACHER_PARTS)) | $(INSTALLED)
	$(EXPERIMENT).teacher.restore $(UNLABELLED) $^ --citations 0.25 --references 0.7 --formulae 0.2 --output $@

tokenizers: $(TOKENIZERS:%=tokenizer-%) ## Rebuild the tokenizers; tokenizer-de rebuilds one

$(TOKENIZERS:%=tokenizer-%): tokenizer-%: $(RUNS)/tokenizers/%/trained
	cp $(<D)/model.udpipe models/tokenizers/$*.udpipe
