# The figures in docs/annotation.md.

.PHONY: half-done doubts learning-curve

half-done: $(SCORES)/en/dev.json ## Let en finish GUM dev's trees from half of their subtrees
	$(EXPERIMENT).annotation.half_done $(GUM)/dev/dis $(GUM)/dev/conllu $< docs/annotation.md

doubts: $(SCORES)/en/dev.json ## Count en's errors on GUM dev among its least sure relations
	$(EXPERIMENT).annotation.doubts $(GUM)/dev/dis $< docs/annotation.md

learning-curve: $(INSTALLED) ## Train on 5, 20 and 60 documents of UMUC, from en and from scratch
	$(EXPERIMENT).annotation.learning_curve $(CORPORA)/eng.umuc/all $(RUNS)/learning-curve docs/annotation.md
