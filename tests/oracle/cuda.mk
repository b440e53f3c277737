# This needs an NVIDIA card, as does `make gpu-test`, which compares the engine with it.
# `make record-torch-cuda` adds the card's own output to the vectors that `make test` replays.
.PHONY: record-torch-cuda nvidia-card

ON_CARD = PYTHONPATH=tests/oracle/cuda:tests/support $(VENVS)/torch/bin/python

# This is asked first, since PyTorch takes gigabytes to install.
nvidia-card:
	@nvidia-smi -L 2>/dev/null | grep '^GPU' || \
	    { echo "No NVIDIA card was found (nvidia-smi -L), so nothing was compared." >&2; false; }

record-torch-cuda: nvidia-card
	@$(MAKE) $(VENVS)/torch/ready
	@mkdir -p $(BUILD)
	$(ON_CARD) tests/oracle/record.py torch_cuda --engine torch-cuda $(ORACLE_ARGS) >$(BUILD)/card.jsonl
	cat $(BUILD)/card.jsonl >>tests/vectors/torch-cuda.jsonl
