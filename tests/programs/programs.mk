# `make use-test` installs PyTorch, transformers, diffusers and timm, and runs their code under
# seedbed.torch.use and load_.
.PHONY: use-test

use-test: all native $(VENVS)/models/ready
	SEEDBED_BINARY=$(abspath $(BUILD)/seedbed) \
	    PYTHONPATH=$(abspath api/clients/python):$(abspath $(BUILD)/python) \
	    $(VENVS)/models/bin/python -m pytest -q -rP --show-capture=stdout tests/programs $(PYTEST_ARGS)
