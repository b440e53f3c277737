# `make test`: the linters and a short fuzzing run, then pytest on the real binary and on one with
# sanitizers. Other *.mk files add what their tests need to `test-tools`.
.PHONY: quick test test-long suites suites-beside-lint test-tools pytest lint lint-c lint-python format

TEST_BIN := $(VENVS)/test/bin
C_FILES = $(shell find core api server tests -name '*.[ch]')
TYPED_PYTHON = $(shell find core api server docker -name '*.py' -not -path '*/build/*')

# Each version of LLVM has other checks, and lays code out differently. The tree follows Debian 12's.
LINT_LLVM := 14
HAS_LINT_LLVM := clang-tidy --version | grep -q 'version $(LINT_LLVM)\.'
SAY_NOT_LINTED := echo "C was not linted, since that needs clang-tidy $(LINT_LLVM)"

# Installing mostly waits, so the first step has more jobs than cores.
test:
	@$(MAKE) $(if $(PARALLEL),-j$(shell expr $$(nproc) + 3)) \
	    test-tools lint-packages lint-python sanitize-build fuzz-short
	@if $(HAS_LINT_LLVM); then $(MAKE) suites-beside-lint; else $(MAKE) suites && $(SAY_NOT_LINTED); fi

# clang-tidy takes the time that the suites leave idle.
suites-beside-lint:
	@nice -n 19 $(MAKE) -s $(PARALLEL) lint-c >$(BUILD)/lint-c.log 2>&1 & lint=$$!; \
	    trap 'kill $$lint' INT TERM; \
	    $(MAKE) suites || { kill $$lint 2>/dev/null; exit 1; }; \
	    wait $$lint || { grep -v '^clang-tidy ' $(BUILD)/lint-c.log; exit 1; }
	@echo "clang-tidy and clang-format found nothing"

# What takes too long for `make test`: the tests marked `long`, the sanitizers on every instruction
# set, and the analyser at more depth.
test-long: test-tools lint-packages long-builds sanitize-build
	SEEDBED_BINARY=$(abspath $(BUILD)/seedbed) $(TEST_BIN)/pytest -q -n 2 -m long
	@$(MAKE) -o test-tools sanitize SANITIZE_ISAS=all
	@if $(HAS_LINT_LLVM); then $(MAKE) -s $(PARALLEL) lint-c BUILD=$(BUILD)/deep TIDY_NODES=75000; \
	    else $(SAY_NOT_LINTED); fi

# One after another, since some tests measure memory or wait for timeouts.
suites:
	@$(MAKE) -o test-tools pytest
	@$(MAKE) -o test-tools sanitize

test-tools: all $(VENVS)/test/ready

pytest: test-tools
	SEEDBED_BINARY=$(abspath $(BUILD)/seedbed) $(TEST_BIN)/pytest -q -n 2 -m 'not long' $(PYTEST_ARGS)

quick: all $(VENVS)/test/ready
	SEEDBED_BINARY=$(abspath $(BUILD)/seedbed) SEEDBED_TEST_ISAS=fastest $(TEST_BIN)/pytest -q -n 2 \
	    -m 'not long and not plain_build' tests/api tests/cli tests/stream $(PYTEST_ARGS)

lint: lint-c lint-python

# Kernels are read as portable, but for two that bring in the headers of the wider sets, on all their
# lanes and on eight. The analyser follows each function for TIDY_NODES steps.
tidy_isa = $(if $(filter %/encode.isa.c %/mt19937_64.isa.c,$1),$(lastword $(ISAS)),portable)
TIDY_NODES := 25000
TIDY_FLAGS := -Xclang -analyzer-config -Xclang max-nodes=$(TIDY_NODES)
$(BUILD)/tidy/%.ok: %.c $(filter %.h,$(C_FILES)) .clang-tidy | build-packages lint-packages
	@mkdir -p $(@D)
	@echo "clang-tidy $<"
	@clang-tidy --quiet $< -- $(LANGUAGE) $(TIDY_FLAGS) $(if $(filter %.isa.c tests/kernels/%,$<), \
	    $(filter-out $(KEEP_ORDER),$(call isa_flags,$(call tidy_isa,$<)))) 2>$@.log || { cat $@.log; false; }
	@touch $@

.PHONY: lint-packages
lint-packages:
	@$(NEED) clang-format clang-tidy libomp-dev

lint-c: $(patsubst %.c,$(BUILD)/tidy/%.ok,$(filter %.c,$(C_FILES))) | lint-packages
	@clang-format --dry-run --Werror $(C_FILES)

lint-python: $(VENVS)/test/ready
	$(TEST_BIN)/ruff check .
	$(TEST_BIN)/ruff format --check .
	@$(TEST_BIN)/mypy $(TYPED_PYTHON)

format: $(VENVS)/test/ready | lint-packages
	clang-format -i $(C_FILES)
	$(TEST_BIN)/ruff format .

.PHONY: engine-table freeze
engine-table: $(BUILD)/seedbed $(VENVS)/test/ready
	SEEDBED_BINARY=$(abspath $<) $(TEST_BIN)/python tests/support/engine_table.py

freeze: $(BUILD)/seedbed $(VENVS)/test/ready
	SEEDBED_BINARY=$(abspath $<) $(TEST_BIN)/python tests/support/freeze.py
