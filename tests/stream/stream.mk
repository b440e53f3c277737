# The last recipe of docs/recipes.md, with a real model. It downloads some 90 MB.
.PHONY: recipe-onnx

recipe-onnx: $(BUILD)/seedbed $(VENVS)/recipe-onnx/ready
	SEEDBED_BINARY=$(abspath $<) $(VENVS)/recipe-onnx/bin/python tests/stream/recipe_onnx.py
