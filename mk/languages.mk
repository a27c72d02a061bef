# The figures in the card of `multi`. SPLIT=dev with another CARD scores the dev sets.

SPLIT ?= test
CARD ?= models/multi/README.md
MULTI := $(SCORES)/multi/$(SPLIT)
MULTI_MODELS := models/multi/manifest.json

TREES_de := deu.pcc
TREES_fa := fas.prstc
TREES_zh := zho.gcdt
TREES_ru := rus.rrg

disrpt_tok = $(CORPORA)/disrpt/$(DISRPT_$1)/$(DISRPT_$1)_$(SPLIT).tok
treebank = $(if $(TREES_$1),$(CORPORA)/$(TREES_$1)/$(SPLIT),$(basename $(call disrpt_tok,$1)).rels)
# DISRPT has no Russian corpus of ours.
segmented = $(if $(DISRPT_$1),$(call disrpt_tok,$1),$(call treebank,$1))

.PHONY: scores-multi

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
