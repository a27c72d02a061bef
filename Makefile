# `make help` lists the targets.

PYTHON ?= python3
VENV ?= .venv
CORPORA ?= corpora
RUNS ?= runs

BIN := $(abspath $(VENV))/bin
INSTALLED := $(VENV)/.installed
PLAINLY_INSTALLED := $(VENV)/.installed-without-extras
EXPERIMENT := $(BIN)/python -m experiments
CONFIGS := examples/configs
GUM = $(CORPORA)/eng.gum

.PHONY: help install demo test test-fast test-lowest lint
.DELETE_ON_ERROR:
.SUFFIXES:

help:
	@grep -h '^[a-z0-9-]*:.*## ' $(MAKEFILE_LIST) | sed 's/:.*## /|/' | awk -F'|' '{ printf "%-18s %s\n", $$1, $$2 }'

$(INSTALLED): setup.py constraints.txt $(wildcard bin/rst-*)
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[all]'
	$(BIN)/python -m compileall -q rsttools
	touch $@ $(PLAINLY_INSTALLED)

$(PLAINLY_INSTALLED): setup.py $(wildcard bin/rst-*)
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --editable .
	touch $@

install: $(INSTALLED) ## Install into .venv, with every extra

demo: $(PLAINLY_INSTALLED) ## Parse an example text
	cat examples/texts/library.txt | $(BIN)/rst-seg | $(BIN)/rst-parse

test: $(INSTALLED) ## Run the tests; those over corpora run when CORPORA is given
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

test-fast: $(INSTALLED) ## Run the tests that are not marked slow, in about a minute
	CORPORA= OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile -m "not slow"

test-lowest: ## Install the lowest version of each dependency that setup.py allows, and run the quick tests
	$(PYTHON) -m venv $(RUNS)/lowest
	grep -o '"[A-Za-z][A-Za-z0-9._-]*>=[0-9.]*' setup.py | sed 's/"//; s/>=/==/' | sort -u > $(RUNS)/lowest/versions.txt
	$(RUNS)/lowest/bin/pip install --quiet --constraint $(RUNS)/lowest/versions.txt --editable '.[langchain,parquet,test,torch]'
	CORPORA= OMP_NUM_THREADS=1 $(RUNS)/lowest/bin/pytest --numprocesses auto --maxprocesses 4 --dist loadfile \
		-m "not slow or engines"

BIOME_VERSION := 2.6.12
BIOME := $(VENV)/biome-$(BIOME_VERSION)/node_modules/.bin/biome

$(BIOME): | $(INSTALLED)
	npm install --silent --no-audit --no-fund --prefix $(VENV)/biome-$(BIOME_VERSION) @biomejs/biome@$(BIOME_VERSION)

lint: $(INSTALLED) $(BIOME) ## Run ruff, mypy and Biome, and check the layers; it needs npm
	$(BIOME) ci --error-on-warnings
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy rsttools experiments
	$(BIN)/lint-imports --no-cache

# The others use these files' variables.
SHARED := mk/data.mk mk/models.mk mk/scores.mk
include $(SHARED) $(filter-out $(SHARED),$(sort $(wildcard mk/*.mk)))
