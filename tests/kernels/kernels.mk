# Checks that reach below HTTP; tests/kernels/test_same_bits.py runs those of `make test`.
.PHONY: accuracy quality other-builds

OTHER_ARCH := $(if $(filter x86_64,$(ARCH)),aarch64,x86_64)
CROSS_PACKAGES := gcc-$(subst _,-,$(OTHER_ARCH))-linux-gnu \
                  libc6-dev-$(if $(filter x86_64,$(ARCH)),arm64,amd64)-cross
KERNEL_CHECKS := $(BUILD)/tests/kernels

$(KERNEL_CHECKS)/digest $(KERNEL_CHECKS)/teams: %: %.o $(CORE_OBJECTS)
	@$(LINK) $^ -o $@ -lm

$(KERNEL_CHECKS)/extremes: $(KERNEL_CHECKS)/extremes.o \
                           $(filter-out %/generators/philox.isa.o %/generators/philox.o,$(CORE_OBJECTS))
	@$(LINK) $^ -o $@ -lm

$(KERNEL_CHECKS)/accuracy: $(BUILD)/portable/tests/kernels/accuracy.o $(CORE_OBJECTS)
	@mkdir -p $(@D)
	@$(LINK) $^ -o $@ -lm

other-builds: build-packages
	@$(NEED) clang libomp-dev qemu-user $(CROSS_PACKAGES)
	@$(MAKE) -s BUILD=$(BUILD)/O0 CFLAGS=-O0 $(BUILD)/O0/tests/kernels/digest
	@$(MAKE) -s BUILD=$(BUILD)/clang CFLAGS=-O2 CC=clang $(BUILD)/clang/tests/kernels/digest
	@$(MAKE) -s BUILD=$(BUILD)/cross CFLAGS=-O2 CC=$(OTHER_ARCH)-linux-gnu-gcc \
	    $(BUILD)/cross/tests/kernels/digest $(BUILD)/cross/tests/kernels/extremes

test-tools: $(addprefix $(KERNEL_CHECKS)/,digest teams extremes accuracy) other-builds

accuracy: $(KERNEL_CHECKS)/accuracy
	$< 1 100000000

quality: $(BUILD)/seedbed $(VENVS)/test/ready
	SEEDBED_BINARY=$(abspath $<) PYTHONPATH=tests/support $(VENVS)/test/bin/python tests/kernels/quality.py
