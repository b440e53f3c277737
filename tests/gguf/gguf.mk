# `make llama-cpp` runs random GGUF models in llama.cpp, which micromamba installs from conda-forge.
# Set LLAMA_CPP to a folder whose bin/ has another build's programs.
LLAMA_CPP ?= $(VENVS)/llama-cpp
.PHONY: llama-cpp

$(LLAMA_CPP)/bin/llama-debug:
	micromamba create -y -p $(abspath $(LLAMA_CPP)) -c conda-forge 'llama.cpp=9222=cpu*'

llama-cpp: $(BUILD)/seedbed $(VENVS)/test/ready $(LLAMA_CPP)/bin/llama-debug
	$(VENVS)/test/bin/python tests/gguf/in_llama_cpp.py $(BUILD)/seedbed $(LLAMA_CPP)/bin
