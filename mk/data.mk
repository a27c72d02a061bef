# Fetching the corpora into $(CORPORA). Each has terms of its own, in the files that come with it.

GUM_URL ?= https://github.com/amir-zeldes/gum
GUM_COMMIT ?= 72ce5ac14978a324c2fd18d49484e65292cbe316
DISRPT_URL ?= https://github.com/disrpt/latest
DISRPT_COMMIT ?= 4b108292bfdaa55e7833c7b7f85c6fb320b18b1b
UD_URL ?= https://github.com/UniversalDependencies/UD_$*
UD_COMMIT ?= master

DISRPT_de := deu.rst.pcc
DISRPT_es := spa.rst.rststb
DISRPT_pt := por.rst.cstn
DISRPT_nl := nld.rst.nldt
DISRPT_eu := eus.rst.ert
DISRPT_fa := fas.rst.prstc
DISRPT_zh := zho.rst.gcdt
DISRPT_fr := fra.sdrt.annodis
DISRPT_LANGUAGES := de pt es nl eu fa zh fr
UD_TREEBANKS := English-EWT German-GSD Portuguese-Bosque Spanish-GSD Dutch-Alpino Basque-BDT Persian-Seraji \
	Chinese-GSDSimp Russian-GSD

.PHONY: data data-gum

data: data-gum ## Fetch GUM, and the corpora of DISRPT and Universal Dependencies
data: $(UD_TREEBANKS:%=$(CORPORA)/ud/%) $(foreach language,$(DISRPT_LANGUAGES),$(CORPORA)/disrpt/$(DISRPT_$(language)))

data-gum: $(GUM) ## Fetch GUM alone

$(GUM): | $(INSTALLED)
	$(EXPERIMENT).fetch $(GUM_URL) $(GUM_COMMIT) $@ --gum

$(CORPORA)/ud/%: | $(INSTALLED)
	$(EXPERIMENT).fetch $(UD_URL) $(UD_COMMIT) $@

$(CORPORA)/disrpt/%: | $(INSTALLED)
	$(EXPERIMENT).fetch $(DISRPT_URL) $(DISRPT_COMMIT) $@ --folder data/$*
