# Five minutes of mixed load. SOAK_ARGS="--seconds 30 --connections 100 -- --event-loops 3"
.PHONY: soak
soak: $(BUILD)/seedbed $(VENVS)/test/ready
	SEEDBED_BINARY=$(abspath $(BUILD)/seedbed) PYTHONPATH=tests/support \
	    $(VENVS)/test/bin/python tests/soak/soak.py $(SOAK_ARGS)
