# The figures for searching, pruning and chunking, in docs/results.md.

ANSWERS := $(RUNS)/answers
ANSWERS_PAGE ?= docs/results.md

.PHONY: answers answers-chunks answers-summaries answers-scale retrieval

answers: answers-chunks answers-summaries answers-scale retrieval ## Every figure for rst-grep, rst-prune and rst-chunk

retrieval: $(ANSWERS)/retrieval.json ## Score retrieval from rst-chunk's chunks, beside LangChain's and semchunk's
	$(EXPERIMENT).answers.retrieval $(CORPORA)/retrieval/questions.csv $< $(ANSWERS_PAGE)

$(ANSWERS)/retrieval.json: models/en/manifest.json | $(INSTALLED)
	mkdir -p $(@D)
	$(BIN)/rst-parse --model en --to json $(CORPORA)/retrieval/*.txt > $@

answers-chunks: $(ANSWERS)/dev-one-line.json $(ANSWERS)/test-one-line.json ## Score rst-chunk beside sentences and semchunk
	$(EXPERIMENT).answers.chunks $(GUM)/dev/text $(ANSWERS)/dev-one-line.json $(ANSWERS_PAGE) chunks-dev
	$(EXPERIMENT).answers.chunks $(GUM)/test/text $(ANSWERS)/test-one-line.json $(ANSWERS_PAGE) chunks-test

answers-summaries: $(ANSWERS)/dev.json $(ANSWERS)/test.json ## Score rst-prune against GUM's summaries and conditions
	$(EXPERIMENT).answers.summaries $(GUM)/dev/conllu $(ANSWERS)/dev.json $(ANSWERS_PAGE) dev
	$(EXPERIMENT).answers.summaries $(GUM)/test/conllu $(ANSWERS)/test.json $(ANSWERS_PAGE) test

answers-scale: $(INSTALLED) ## Time the query commands on a long stream and a deep tree
	$(EXPERIMENT).answers.scale $(GUM)/dev/dis $(GUM)/train/dis $(ANSWERS_PAGE)

# The stem is the split.
$(ANSWERS)/dev.json $(ANSWERS)/test.json: $(ANSWERS)/%.json: models/en/manifest.json | $(INSTALLED)
	mkdir -p $(@D)
	$(BIN)/rst-parse --model en --to json $(GUM)/$*/text > $@

$(ANSWERS)/%-one-line.json: models/en/manifest.json | $(INSTALLED)
	mkdir -p $(basename $@)
	for text in $(GUM)/$*/text/*; do tr -s '\n' ' ' < $$text > $(basename $@)/$${text##*/}; done
	$(BIN)/rst-parse --model en --to json $(basename $@) > $@
