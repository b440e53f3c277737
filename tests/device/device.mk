# `make gpu-test` needs an NVIDIA card, nvcc and a $(PYTHON) that has PyTorch, and installs nothing.
# `make device-test` checks as much as can be without a card.
.PHONY: gpu-test device-test device-packages

NVCC ?= nvcc
DEVICE_PATH := api/clients/python:$(BUILD)/python:tests/support:tests/oracle:tests/oracle/cuda

gpu-test: nvidia-card
	@$(PYTHON) -c 'import sys, numpy, torch; \
	    torch.cuda.is_available() or sys.exit("PyTorch finds no card, so nothing was compared.")'
	@$(MAKE) $(PARALLEL) NEED=: $(NATIVE_PACKAGE)/library.abi3.so
	@ln -sfr $(BUILD)/libseedbed.so $(NATIVE_PACKAGE)/libseedbed.so.1
	$(NVCC) -O2 -arch=native -I. tests/device/on_card.cu -o $(BUILD)/on_card
	PYTHONPATH=$(DEVICE_PATH) $(PYTHON) tests/device/on_card.py $(BUILD)/on_card

test-long: device-packages
device-packages:
	@$(NEED) clang g++ ocl-icd-opencl-dev pocl-opencl-icd qemu-user $(CROSS_PACKAGES)

WITH_TRITON := PYTHONPATH=$(DEVICE_PATH) $(VENVS)/torch/bin/python
device-test: native device-packages $(addprefix $(VENVS)/,test/ready torch/ready)
	SEEDBED_BINARY=$(abspath $(BUILD)/seedbed) $(VENVS)/test/bin/pytest -q tests/device
	TRITON_INTERPRET=1 $(WITH_TRITON) tests/device/triton_values.py
	$(WITH_TRITON) tests/device/triton_code.py sm_90
	$(WITH_TRITON) tests/device/triton_code.py gfx942
	$(WITH_TRITON) tests/device/triton_code.py gfx942 without-divisions
