# The figures in docs/results.md. Run these on an idle machine, without -j. Each target rewrites only its own table.

BENCH_MODELS ?= en-fast en en-large
# For limits-growth and precision.
MODEL ?= en
# For bench-records and limits-longest, whose inputs are large.
FAST_MODEL ?= en-fast
REPEATS ?= 3
GPU_PAGE ?= docs/gpu.md
SPEED_PAGE ?= docs/results.md
RELEASE ?= bee2667
RELEASE_BIN ?= $(RUNS)/release/bin
DIPO := $(RUNS)/dipo
TIMED = $(SPEED_PAGE) --runs $(REPEATS)

.PHONY: bench bench-models bench-release bench-records limits limits-growth limits-longest precision gpu-check

bench: bench-models bench-release bench-records ## Time the models, the last release and a stream of short records

bench-models: $(INSTALLED) $(DIPO)/.installed ## Time each model on GUM dev, beside dipo
	$(EXPERIMENT).speed.models $(GUM)/dev/text $(GUM)/dev/rs4 $(TIMED) $(BENCH_MODELS:%=--model %) --peer $(DIPO)/bin/python

bench-release: $(INSTALLED) $(RELEASE_BIN)/rst-parse ## Time this version beside the last release
	$(EXPERIMENT).speed.release $(GUM)/dev/text $(GUM)/dev/dis $(RELEASE_BIN) $(TIMED)

# In that release, RSTTOOLS_SMALL leaves out torch.
$(RUNS)/release/bin/rst-parse:
	$(PYTHON) -m venv $(RUNS)/release
	RSTTOOLS_SMALL=1 $(RUNS)/release/bin/pip install --quiet 'git+file://$(CURDIR)@$(RELEASE)'

bench-records: $(INSTALLED) ## Time 10,000 one-sentence records, beside long documents
	$(EXPERIMENT).speed.records $(GUM)/dev/text $(GUM)/train/conllu $(TIMED) --model $(FAST_MODEL)

$(DIPO)/.installed:
	$(PYTHON) -m venv $(DIPO)
	$(DIPO)/bin/pip install --quiet --constraint constraints.txt dipo==0.2.1
	touch $@

limits: limits-growth limits-longest ## Measure how time and memory grow, up to the longest document allowed

limits-growth: $(INSTALLED) ## Time long documents, long streams and a shell loop under rst-serve
	$(EXPERIMENT).speed.growth $(GUM)/dev/text $(GUM)/train/text $(TIMED) --model $(MODEL)

limits-longest: $(INSTALLED) ## Time one document of 5,000,000 characters
	$(EXPERIMENT).speed.longest $(GUM)/train/text $(TIMED) --model $(FAST_MODEL)

gpu-check: $(INSTALLED) ## Run the CUDA tests, and compare en-fast on a GPU with the CPU
	$(BIN)/python -m pytest --quiet tests/gpu
	$(EXPERIMENT).speed.gpu examples/texts examples/tutorial/corpus $(GPU_PAGE)

precision: $(SCORES)/$(MODEL)/dev-fp32.json $(SCORES)/$(MODEL)/dev.json ## Compare fp32 with the default precision on GUM dev
	$(BIN)/rst-eval $(GUM)/dev/dis $^

$(SCORES)/%/dev-fp32.json: models/%/manifest.json | $(INSTALLED)
	$(PARSE) --precision fp32 $(GUM)/dev/conllu > $@
