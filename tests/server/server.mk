# What the server's tests need, and the black-box tests again under ASan and UBSan.
.PHONY: sanitize

SANITIZE_BUILD := $(BUILD)/sanitize
SANITIZE_CFLAGS := -O2 -g1 -fno-omit-frame-pointer -fsanitize=address,undefined \
                   -fno-sanitize-recover=all

test: sanitize
test-tools: $(BUILD)/failing_allocator.so $(BUILD)/promtool

$(BUILD)/failing_allocator.so: tests/server/failing_allocator.c Makefile | build-packages
	@mkdir -p $(@D)
	$(CC) $(LANGUAGE) $(WARNINGS) -O2 -fPIC -shared $< -o $@

# Unpacked rather than installed, because Debian's package would start a Prometheus service.
OWN_APT_STATE := -qq -o Dir::State::Lists=$$PWD/lists -o Dir::Cache=$$PWD
$(BUILD)/promtool:
	@mkdir -p $@.package/lists/partial
	@if command -v promtool >/dev/null; then ln -sf "$$(command -v promtool)" $@; else \
	    echo "Unpacking promtool from Debian's prometheus package" && cd $@.package && \
	    apt-get $(OWN_APT_STATE) update && apt-get $(OWN_APT_STATE) download prometheus && \
	    dpkg-deb --fsys-tarfile prometheus_*.deb | tar -x ./usr/bin/promtool && \
	    mv usr/bin/promtool ..; fi
	@rm -r $@.package

# A report or a leak makes the binary exit with an error, which fails the test that started it.
sanitize: test-tools
	$(MAKE) BUILD=$(SANITIZE_BUILD) CFLAGS='$(SANITIZE_CFLAGS)' $(SANITIZE_BUILD)/seedbed
	SEEDBED_BINARY=$(abspath $(SANITIZE_BUILD)/seedbed) \
	    ASAN_OPTIONS=exitcode=99:allocator_may_return_null=1 \
	    UBSAN_OPTIONS=exitcode=99:print_stacktrace=1 \
	    $(TEST_BIN)/pytest -q -n 2 -m 'not plain_build' $(PYTEST_ARGS)
