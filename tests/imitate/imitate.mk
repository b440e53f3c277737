# `make imitate-models` downloads real checkpoints (3 GB), imitates each, and runs both.
# `make imitate-models MODELS="resnet whisper"` does those whose names hold one of these words.
.PHONY: imitate-models

imitate-models: $(BUILD)/seedbed $(VENVS)/models/ready
	COMPRESSED_TENSORS_LOG_DISABLED=true \
	    $(VENVS)/models/bin/python tests/imitate/real_models.py --binary $(BUILD)/seedbed $(MODELS)
