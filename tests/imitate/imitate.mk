# `make imitate-models` downloads real checkpoints (3 GB), imitates each, and runs both.
# `make imitate-models MODELS="resnet whisper"` does those whose names hold one of these words.
.PHONY: imitate-models

imitate-models: $(BUILD)/seedbed $(VENVS)/models/ready
	COMPRESSED_TENSORS_LOG_DISABLED=true \
	    $(VENVS)/models/bin/python tests/imitate/real_models.py --binary $(BUILD)/seedbed $(MODELS)

# `make imitate-onnx` runs seedbed.onnx's inputs and weights in ONNX Runtime. It downloads 110 MB.
# `make imitate-diffusers` loads imitations of a tiny diffusers pipeline and PEFT adapter.
.PHONY: imitate-onnx imitate-diffusers

imitate-onnx: $(BUILD)/seedbed native $(VENVS)/onnx-models/ready
	SEEDBED_BINARY=$(abspath $<) PYTHONPATH=$(abspath $(BUILD)/python) \
	    $(VENVS)/onnx-models/bin/pytest -qs tests/imitate/onnx_models.py

imitate-diffusers: $(BUILD)/seedbed $(VENVS)/diffusers/ready
	SEEDBED_BINARY=$(abspath $<) $(VENVS)/diffusers/bin/pytest -q tests/imitate/diffusers_models.py
