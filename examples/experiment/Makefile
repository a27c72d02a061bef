# Does beam search help? Parse the gold trees' EDUs at two widths, and test the difference.
#
#     make -C examples/experiment GOLD=/path/to/trees

GOLD ?= gold
OUT ?= out

.DELETE_ON_ERROR:

$(OUT)/comparison.txt: $(OUT)/beam-1.dis $(OUT)/beam-5.dis
	rst-eval --labels coarse $(GOLD) $^ > $@
	cat $@

$(OUT)/beam-%.dis: $(wildcard $(GOLD)/*)
	mkdir -p $(OUT)
	rst-parse --beam $* $(GOLD) > $@
