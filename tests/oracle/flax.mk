# `make flax-test` compares the manual's layers with the real Flax and Keras.
.PHONY: flax-test

flax-test: $(BUILD)/seedbed $(VENVS)/flax/ready
	$(VENVS)/flax/bin/python tests/oracle/flax_layers.py $(BUILD)/seedbed
