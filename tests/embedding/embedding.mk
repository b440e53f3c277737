# The library inside other programs: on a small stack, from one file, and as WebAssembly.
# `make dist-test` runs every case through the last two, and adds Clang, CMake and Rust.
.PHONY: dist-test
EMBEDDING := $(BUILD)/tests/embedding

test-tools: $(addprefix $(EMBEDDING)/,small_stack one-file-cc) dist lint-javascript

$(EMBEDDING)/small_stack: %: %.o $(BUILD)/libseedbed.a
	@$(LINK) $^ -o $@ -lm

# With the manual's flags, under which both compilers fuse arithmetic unless they are told not to.
$(EMBEDDING)/one-file-%: tests/embedding/small_stack.c $(DIST)/seedbed.c
	@mkdir -p $(@D)
	@echo "$* $(DIST)/seedbed.c"
	@$* -O2 -march=native -Wall $(if $(WERROR),-Werror) -I. $^ -lm -o $@

dist-test: $(addprefix $(EMBEDDING)/one-file-,cc clang) dist $(BUILD)/seedbed $(VENVS)/test/ready \
           surface-packages
	@$(NEED) $(if $(shell command -v rustc),,rustc)
	SEEDBED_BINARY=$(abspath $(BUILD)/seedbed) SEEDBED_DIST_TEST=1 $(TEST_BIN)/pytest -q \
	    tests/embedding/test_one_file.py tests/embedding/test_javascript.py $(PYTEST_ARGS)
