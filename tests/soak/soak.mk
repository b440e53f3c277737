# Five minutes of mixed load. SOAK_ARGS="--seconds 30 --connections 100 -- --event-loops 3"
# Before that, soak-turns times a small request beside each of the slowest loads.
.PHONY: soak soak-turns
SOAK_PYTHON = SEEDBED_BINARY=$(abspath $(BUILD)/seedbed) PYTHONPATH=tests/support \
              $(VENVS)/test/bin/python

soak: soak-turns
	$(SOAK_PYTHON) tests/soak/soak.py $(SOAK_ARGS)

soak-turns: $(BUILD)/seedbed $(VENVS)/test/ready
	$(SOAK_PYTHON) tests/soak/turns.py
