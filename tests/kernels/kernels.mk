# Checks that reach below HTTP; the test files beside this one run those of `make test`.
.PHONY: accuracy quality against-glibc known-answers cross-build long-builds

OTHER_ARCH := $(if $(filter x86_64,$(ARCH)),aarch64,x86_64)
CROSS_PACKAGES := gcc-$(subst _,-,$(OTHER_ARCH))-linux-gnu \
                  libc6-dev-$(if $(filter x86_64,$(ARCH)),arm64,amd64)-cross
KERNEL_CHECKS := $(BUILD)/tests/kernels

$(addprefix $(KERNEL_CHECKS)/,digest known_answers teams tables against_glibc): %: %.o $(CORE_OBJECTS)
	@$(LINK) $^ -o $@ -lm

# These two replace Philox's kernel, which the self-check would refuse.
UNCHECKED_CORE := $(filter-out %/generators/philox.isa.o %/fill/selfcheck.o,$(CORE_OBJECTS)) \
                  $(KERNEL_CHECKS)/no_self_check.o

$(KERNEL_CHECKS)/extremes: %: %.o $(filter-out %/generators/philox.o,$(UNCHECKED_CORE))
	@$(LINK) $^ -o $@ -lm

$(KERNEL_CHECKS)/widths: %: %.o $(UNCHECKED_CORE)
	@$(LINK) $^ -o $@ -lm

$(addprefix $(KERNEL_CHECKS)/,accuracy soft_fma): $(KERNEL_CHECKS)/%: \
    $(BUILD)/portable/tests/kernels/%.o $(CORE_OBJECTS)
	@mkdir -p $(@D)
	@$(LINK) $^ -o $@ -lm

long-builds: build-packages
	@$(NEED) clang
	@$(MAKE) -s BUILD=$(BUILD)/O0 CFLAGS=-O0 $(BUILD)/O0/tests/kernels/digest
	@$(MAKE) -s BUILD=$(BUILD)/clang CFLAGS=-O2 CC=clang $(BUILD)/clang/tests/kernels/digest

cross-build: build-packages
	@$(NEED) qemu-user $(CROSS_PACKAGES)
	@$(MAKE) -s BUILD=$(BUILD)/cross CFLAGS=-O2 CC=$(OTHER_ARCH)-linux-gnu-gcc \
	    $(BUILD)/cross/tests/kernels/digest $(BUILD)/cross/tests/kernels/extremes

test-tools: $(addprefix $(KERNEL_CHECKS)/,digest known_answers teams tables widths extremes \
            accuracy soft_fma) cross-build

known-answers: $(KERNEL_CHECKS)/known_answers
	$< auto

against-glibc: $(KERNEL_CHECKS)/against_glibc
	$< 30000000

accuracy: $(KERNEL_CHECKS)/accuracy
	$< 1 100000000

quality: quality-philox quality-ars

quality-%: $(BUILD)/seedbed $(VENVS)/test/ready
	SEEDBED_BINARY=$(abspath $<) PYTHONPATH=tests/support $(VENVS)/test/bin/python tests/kernels/quality.py $*
