# The figures for rst-stats in docs/results.md, and the tutorial's output.

.PHONY: statistics answers-counts answers-comparisons tutorial

statistics: answers-counts answers-comparisons ## Every figure for rst-stats

answers-counts: $(ENGLISH:%=$(SCORES)/%/dev-text.json) ## Check that the commands count alike, and compare parsed counts with gold ones
	$(EXPERIMENT).answers.counts $(GUM)/dev $(ANSWERS_PAGE) $^

answers-comparisons: $(ANSWERS)/dev.json $(ANSWERS)/test.json ## Count the false findings of --compare, and score the intervals of --checked
	$(EXPERIMENT).answers.comparisons $(GUM) $(ANSWERS_PAGE) $^

tutorial: $(INSTALLED) ## Rerun the tutorial's commands, and put their output and plot into its page
	$(BIN)/python -m tests.manual docs/tutorial.md
