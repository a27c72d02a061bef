.PHONY: pdf-scores

pdf-scores: $(INSTALLED) ## Score the PDF reader against publishers' XML, into docs/results.md
	$(EXPERIMENT).pdf_scores docs/results.md $(CORPORA)/documents/papers
