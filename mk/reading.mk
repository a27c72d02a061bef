# The tables of language detection and of attachment order, in docs/results.md.

DETECTED := de=deu.rst.pcc es=spa.rst.rststb pt=por.rst.cstn nl=nld.rst.nldt eu=eus.rst.ert fr=fra.sdrt.annodis \
	fa=fas.rst.prstc zh=zho.rst.gcdt
test_tok = $(word 1,$1)=$(CORPORA)/disrpt/$(word 2,$1)/$(word 2,$1)_test.tok

.PHONY: language-detection attachment-order

language-detection: $(INSTALLED) ## Score --lang auto on the corpora's test documents, into docs/results.md
	$(EXPERIMENT).language_detection docs/results.md en=$(GUM)/test/text ru=$(CORPORA)/rus.rrg/test \
		$(foreach pair,$(DETECTED),$(call test_tok,$(subst =, ,$(pair))))

attachment-order: $(INSTALLED) ## Score trees that went through .rels against the originals, into docs/results.md
	$(EXPERIMENT).attachment_order docs/results.md "German (PCC):de:$(CORPORA)/deu.pcc/test" "English (GUM):en:$(GUM)/test/conllu"

.PHONY: bench-resuming

bench-resuming: $(INSTALLED) ## Time one shard, and a rerun with nothing to do, on a folder of PDFs
	$(EXPERIMENT).speed.resuming $(CORPORA)/documents/papers docs/results.md --model en-fast
