# Fetching the corpora into $(CORPORA). Each has terms of its own, in the files that come with it.

GUM_URL ?= https://github.com/amir-zeldes/gum
GUM_COMMIT ?= 72ce5ac14978a324c2fd18d49484e65292cbe316
DISRPT_URL ?= https://github.com/disrpt/latest
DISRPT_COMMIT ?= 4b108292bfdaa55e7833c7b7f85c6fb320b18b1b
EWT_URL ?= https://github.com/UniversalDependencies/UD_English-EWT
EWT_COMMIT ?= master

DISRPT_de := deu.rst.pcc
DISRPT_es := spa.rst.rststb
DISRPT_pt := por.rst.cstn

.PHONY: data data-gum

data: data-gum $(CORPORA)/ud/English-EWT $(addprefix $(CORPORA)/disrpt/,$(DISRPT_de) $(DISRPT_es) $(DISRPT_pt)) ## Fetch the corpora that training needs

data-gum: $(GUM) ## Fetch GUM alone, which is all that `make en` needs

$(GUM): | $(INSTALLED)
	$(EXPERIMENT).fetch $(GUM_URL) $(GUM_COMMIT) $@ --gum

$(CORPORA)/ud/English-EWT: | $(INSTALLED)
	$(EXPERIMENT).fetch $(EWT_URL) $(EWT_COMMIT) $@

$(CORPORA)/disrpt/%: | $(INSTALLED)
	$(EXPERIMENT).fetch $(DISRPT_URL) $(DISRPT_COMMIT) $@ --folder data/$*
