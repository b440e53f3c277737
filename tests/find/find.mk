# Prints values in the real frameworks again, for the tests of `find`.
.PHONY: record-printouts
PRINTERS := torch torch26 numpy jax jax04 tensorflow

record-printouts: $(PRINTERS:%=$(VENVS)/%/ready)
	set -e; for name in $(PRINTERS); do \
	    $(VENVS)/$$name/bin/python tests/find/record_printouts.py $$name; \
	done >tests/find/printouts.jsonl
