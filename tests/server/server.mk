# What the server's tests need, and the black-box tests again under ASan and UBSan.
.PHONY: sanitize sanitize-build test-debian13

SANITIZE_BUILD := $(BUILD)/sanitize
# To catch a use after return, GCC 14 moves frames to where they lack the alignment that its own
# AVX-512 code assumes, and that code then crashes.
SANITIZE_CFLAGS := -O1 -g1 -fno-omit-frame-pointer -fsanitize=address,undefined \
                   -fno-sanitize-recover=all --param=asan-use-after-return=0
SANITIZE_ISAS := fastest

test-tools: $(BUILD)/failing_allocator.so $(BUILD)/promtool

$(BUILD)/failing_allocator.so: tests/server/failing_allocator.c Makefile | build-packages
	@mkdir -p $(@D)
	$(CC) $(LANGUAGE) $(WARNINGS) -O2 -fPIC -shared $< -o $@

$(BUILD)/promtool:
	@$(UNPACK) 'promtool prometheus' /usr/bin/promtool $@

sanitize-build: build-packages
	@$(MAKE) -s BUILD=$(SANITIZE_BUILD) CFLAGS='$(SANITIZE_CFLAGS)' $(SANITIZE_BUILD)/seedbed

# A report or a leak makes the binary exit with an error, which fails the test that started it.
sanitize: test-tools sanitize-build
	SEEDBED_BINARY=$(abspath $(SANITIZE_BUILD)/seedbed) \
	    SEEDBED_TEST_ISAS=$(SANITIZE_ISAS) ASAN_OPTIONS=exitcode=99:allocator_may_return_null=1 \
	    UBSAN_OPTIONS=exitcode=99:print_stacktrace=1 \
	    $(TEST_BIN)/pytest -q -n 2 -m 'not plain_build and not long' $(PYTEST_ARGS)

# The README's two commands in a new Debian 13. It needs root, and takes too long for `make test`.
# DEBIAN13_GOAL='pytest PYTEST_ARGS=tests/server' runs less.
DEBIAN13_ROOT ?= /var/tmp/seedbed-debian13
DEBIAN13_GOAL ?= test
test-debian13:
	.ci/run-in-debian trixie $(DEBIAN13_ROOT) $(DEBIAN13_GOAL)
