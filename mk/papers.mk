# Every row of the two papers' tables. docs/papers.md has the method and the results.
#
# Each row and seed has its own model folder and result file, so the work resumes and `make -j` runs rows side by side.
# Paths reach the configs as environment variables, so that the result files name no machine's folders.

ROBERTA := encoder.name=FacebookAI/roberta-base encoder.revision=e2da8e2f811d1448a5b465c236feacd80ffbac7b encoder.window=448

ifdef RSTDT
WORK ?= $(RUNS)/rstdt
RESULTS ?= $(WORK)/results
TABLES ?= $(WORK)/tables.md
SEEDS ?= 1 2 3 4 5 6
DEV_DOCUMENTS ?= 35
RSTDT_TERMS := 'corpora=[{name="RST Discourse Treebank (LDC2002T07)",terms="LDC licence"}]'
PARSER_DATA := 'data.train=$$RSTDT/TRAINING' 'data.dev=[]' 'data.text=[]' data.dev_documents=$(DEV_DOCUMENTS) data.labels=rstdt
PARSER_TEST := --test '$$RSTDT/TEST'
POS_DATA = data.tokenizer=$(UDPIPE)
POS_TEST := $(PARSER_TEST)
PREPARE_FROM := --train $(RSTDT)/TRAINING --dev $(DEV_DOCUMENTS) --test $(RSTDT)/TEST
else
WORK ?= $(RUNS)/gum
RESULTS ?= docs/results
TABLES ?= docs/papers.md
SEEDS ?= 1
PARSER_TEST := --test '$$CORPORA/eng.gum/test/dis' --text '$$CORPORA/eng.gum/test/conllu'
POS_DATA := 'data.text=["$$PREPARED/gold-tokens/train.conllu","$$PREPARED/gold-tokens/dev.conllu"]'
POS_TEST := --test '$$CORPORA/eng.gum/test/dis' --text '$$PREPARED/gold-tokens/test.conllu'
PREPARE_FROM := --train $(GUM)/train/conllu --dev $(GUM)/dev/conllu --test $(GUM)/test/conllu
# These size the runs for two cores. Set them empty for the papers' own settings.
PARSER_SIZE ?= $(ROBERTA) parser.hidden_size=128 training.schedule=linear training.warmup=0.03 training.epochs=5
ABLATION_SIZE ?= encoder.tuned_layers=0
PROPOSED_SIZE ?= training.epochs=2 training.start_from=$(WORK)/parser/frozen/$*
SEGMENTER_SIZE ?= training.schedule=linear training.epochs=3
DISRPT_SIZE ?= training.epochs=5
endif

PREPARED := $(WORK)/prepared
UDPIPE ?= $(RUNS)/udpipe-en
WITH_PATHS := CORPORA=$(CORPORA) RSTDT=$(RSTDT) PREPARED=$(PREPARED)

ABLATIONS := left-boundary right-boundary pos-boundary no-boundary self-attentive gru-attentive document-average \
	document-transformer boundary-before depth-first mlp-heads mlp-heads-before
BEAM_ROWS := proposed frozen no-boundary
PARSER_ROWS := proposed frozen $(ABLATIONS) $(addsuffix -beam,$(BEAM_ROWS))

GOLD_TAG_ROWS := ptb-gold words-ptb-gold words-ud-gold
GOLD_TOKEN_ROWS := words ptb ud stags stags-siblings words-ptb words-ud ud-stags words-ud-stags
UDPIPE_ROWS := $(addprefix udpipe-,words ud words-ud words-ud-stags)
DOCUMENT_ROWS := document-words-ud document-words-ud-stags
DISRPT_ROWS := $(foreach language,de es pt,$(language)-words-ud $(language)-words-ud-stags) \
	$(addsuffix -words-ud,nl eu fa zh)
SEGMENTER_ROWS := $(GOLD_TOKEN_ROWS) $(UDPIPE_ROWS) $(DOCUMENT_ROWS) $(if $(RSTDT),,$(GOLD_TAG_ROWS) $(DISRPT_ROWS))

.PHONY: paper-parser paper-segmenter paper-tables

paper-parser: $(PARSER_ROWS:%=$(RESULTS)/parser/%.json) $(RESULTS)/parser/boundary-vectors.json ## Run the parser paper's tables
	$(EXPERIMENT).tables $(RESULTS) $(TABLES)

paper-segmenter: $(SEGMENTER_ROWS:%=$(RESULTS)/segmenter/%.json) $(RESULTS)/segmenter/analysis.json ## Run the segmenter paper's tables
	$(EXPERIMENT).tables $(RESULTS) $(TABLES)

paper-tables: | $(INSTALLED) ## Rewrite the tables of docs/papers.md from the result files
	$(EXPERIMENT).tables $(RESULTS) $(TABLES)

$(UDPIPE)/model.udpipe: | $(INSTALLED)
	$(WITH_PATHS) $(BIN)/rst-train $(CONFIGS)/udpipe-en.toml --output $(UDPIPE)

$(PREPARED)/done: $(UDPIPE)/model.udpipe
	$(EXPERIMENT).prepare $(PREPARE_FROM) --udpipe $(UDPIPE) --output $(PREPARED)
	touch $@

# A row's settings, in the order in which they override each other. $* is the seed.
parser_settings = $(PARSER_DATA) $(PARSER_SIZE) training.cache=$(RUNS)/cache \
	$(if $(filter proposed,$1),$(PROPOSED_SIZE)) $(if $(filter $(ABLATIONS),$1),$(ABLATION_SIZE)) \
	$(if $(filter pos-boundary,$1),$(POS_DATA))
segmenter_settings = $(SEGMENTER_SIZE) $(if $(filter $(DISRPT_ROWS),$1),$(DISRPT_SIZE))
config_of = $(CONFIGS)/paper-$1/$2.toml $(addprefix --set=,$(call $1_settings,$2) seed=$*) $(if $(RSTDT),--set=$(RSTDT_TERMS))

parser_test = $(if $(filter pos-boundary,$1),$(POS_TEST),$(PARSER_TEST))
disrpt_test = --test '$$CORPORA/disrpt/$1/$1_test.conllu'
english_test = --test '$$PREPARED/gold/test.conllu' --text '$$PREPARED/$1/test.conllu'
segmenter_test = $(strip \
	$(if $(filter $(DISRPT_ROWS),$1),$(call disrpt_test,$(DISRPT_$(firstword $(subst -, ,$1))))) \
	$(if $(filter $(GOLD_TAG_ROWS),$1),$(call english_test,gold)) \
	$(if $(filter $(GOLD_TOKEN_ROWS),$1),$(call english_test,gold-tokens)) \
	$(if $(filter $(UDPIPE_ROWS),$1),$(call english_test,udpipe-tokens)) \
	$(if $(filter $(DOCUMENT_ROWS),$1),$(call english_test,udpipe-documents)))

# $1: paper, $2: config
define model_rule
$(WORK)/$1/$2/%/trained: | $(INSTALLED)
	$$(WITH_PATHS) $(BIN)/rst-train $$(call config_of,$1,$2) --output $$(@D) --resume --precision fp32
	touch $$@
endef

# $1: paper, $2: row, $3: config, $4: beam
define row_rule
$(WORK)/$1/$2-seed-%.json: $(WORK)/$1/$3/%/trained
	$$(WITH_PATHS) $(EXPERIMENT).score $$(call config_of,$1,$3) --model $$(<D) $$(call $1_test,$3) --beam $4 --output $$@

$(RESULTS)/$1/$2.json: $(SEEDS:%=$(WORK)/$1/$2-seed-%.json)
	$(EXPERIMENT).results $$@ $$^
endef

$(foreach row,proposed frozen $(ABLATIONS),$(eval $(call model_rule,parser,$(row)))$(eval $(call row_rule,parser,$(row),$(row),1)))
$(foreach row,$(BEAM_ROWS),$(eval $(call row_rule,parser,$(row)-beam,$(row),5)))
$(foreach row,$(SEGMENTER_ROWS),$(eval $(call model_rule,segmenter,$(row)))$(eval $(call row_rule,segmenter,$(row),$(row),1)))

trained = $(foreach row,$2,$(SEEDS:%=$(WORK)/$1/$(row)/%/trained))
# Named here, or make would take them for intermediate files and delete them.
$(call trained,parser,proposed frozen $(ABLATIONS)) $(call trained,segmenter,$(SEGMENTER_ROWS)):
$(call trained,parser,pos-boundary) $(call trained,segmenter,$(filter-out $(DISRPT_ROWS),$(SEGMENTER_ROWS))): $(PREPARED)/done
ifneq ($(findstring start_from,$(value PROPOSED_SIZE)),)
$(foreach seed,$(SEEDS),$(eval $(WORK)/parser/proposed/$(seed)/trained: $(WORK)/parser/frozen/$(seed)/trained))
endif

$(RESULTS)/parser/boundary-vectors.json: $(WORK)/parser/proposed/$(firstword $(SEEDS))/trained $(PREPARED)/done
	$(EXPERIMENT).boundary_plot --model $(<D) --test $(PREPARED)/gold/test.conllu --cache $(RUNS)/cache --output $@

$(RESULTS)/segmenter/analysis.json: $(PREPARED)/done
	$(EXPERIMENT).tag_analysis $(PREPARED) $(if $(RSTDT),,--gold-tags) --output $@
