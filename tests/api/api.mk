# Checks with packages that are too large for `make test`.
# `make loaders` loads every dtype in PyTorch and onnx. `make openapi-client` generates a client from
# /openapi.json, and calls every route with it.
.PHONY: loaders openapi-client

loaders openapi-client: $(BUILD)/seedbed $(VENVS)/outside/ready
	SEEDBED_BINARY=$(abspath $<) $(VENVS)/outside/bin/python -m pytest -q --noconftest \
	    tests/api/check_$(subst -,_,$@).py

test-tools: $(BUILD)/tests/api/containers

$(BUILD)/tests/api/containers: %: %.o $(BUILD)/libseedbed.a
	@$(LINK) $^ -o $@ -lm
