# `make help` lists the targets.

PYTHON ?= python3
VENV ?= .venv
CORPORA ?= corpora
RUNS ?= runs

BIN := $(abspath $(VENV))/bin
INSTALLED := $(VENV)/.installed
EXPERIMENT := $(BIN)/python -m rsttools.experiments
CONFIGS := examples/configs
GUM = $(CORPORA)/eng.gum

.PHONY: help install demo test lint en tokenizer
.DELETE_ON_ERROR:
.SUFFIXES:

help:
	@grep -h '^[a-z-]*:.*## ' $(MAKEFILE_LIST) | sed 's/:.*## /|/' | awk -F'|' '{ printf "%-18s %s\n", $$1, $$2 }'

$(INSTALLED): setup.py constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[papers,test]'
	touch $@

install: $(INSTALLED) ## Install into .venv

demo: $(INSTALLED) ## Parse an example text
	cat examples/texts/library.txt | $(BIN)/rst-seg | $(BIN)/rst-parse

test: $(INSTALLED) ## Run the tests; those over corpora run when CORPORA is given
	$(BIN)/pytest

lint: $(INSTALLED) ## Run ruff and mypy
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy rsttools

# A run that was cut short resumes.
en: $(INSTALLED) ## Rebuild the model en from CORPORA
	CORPORA=$(CORPORA) $(BIN)/rst-train $(CONFIGS)/en.toml --output $(RUNS)/en $$(test -d $(RUNS)/en/.training && echo --resume)
	cp $(RUNS)/en/manifest.json $(RUNS)/en/weights.safetensors models/en/

tokenizer: $(INSTALLED) ## Rebuild the English tokenizer from CORPORA
	CORPORA=$(CORPORA) $(BIN)/rst-train $(CONFIGS)/tokenizer-en.toml --output $(RUNS)/tokenizer-en
	cp $(RUNS)/tokenizer-en/model.udpipe models/tokenizers/en.udpipe

include mk/data.mk mk/scores.mk mk/papers.mk
