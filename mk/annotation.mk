# The figures about annotation in docs/results.md, and the manual's screenshot.

.PHONY: editing-effort editing-speed screenshot half-done doubts learning-curve

editing-effort: $(INSTALLED) | $(GUM) ## Count the edits that turn en's drafts of GUM dev into the gold trees
	$(EXPERIMENT).annotation.editing_effort $(GUM)/dev/rs4 $(GUM)/dev/conllu docs/results.md

editing-speed: $(INSTALLED) | $(GUM) ## Time rst-edit in Chromium, from a key to the new tree on screen
	$(EXPERIMENT).annotation.editing_speed $(GUM)/dev/conllu docs/results.md

screenshot: $(INSTALLED) ## Take the manual's picture of rst-edit
	$(EXPERIMENT).annotation.screenshot examples/texts docs/editor.png

half-done: $(SCORES)/en/dev.json ## Let en finish GUM dev's trees from half of their subtrees
	$(EXPERIMENT).annotation.half_done $(GUM)/dev/dis $(GUM)/dev/conllu $< docs/results.md

doubts: $(SCORES)/en/dev.json ## Count en's errors on GUM dev among its least sure relations
	$(EXPERIMENT).annotation.doubts $(GUM)/dev/dis $< docs/results.md

learning-curve: $(INSTALLED) ## Train on 5, 20 and 60 documents of UMUC, from en and from scratch
	$(EXPERIMENT).annotation.learning_curve $(CORPORA)/eng.umuc/all $(RUNS)/learning-curve docs/results.md
