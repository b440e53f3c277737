# `make test-platforms` runs every frozen and recorded case wherever this machine can stand in for
# another, and checks each wheel. It needs x86-64. WINDOWS_PYTHON may name a python.exe that has NumPy
# and ml_dtypes.
.PHONY: test-platforms

test-platforms: wheels dist-test $(VENVS)/test/ready
	@$(NEED) musl qemu-user libc6-arm64-cross wine wine64 llvm
	PYTHONPATH=server/wheels $(VENVS)/zig/bin/python tests/platforms/link_answer.py $(BUILD) \
	    x86_64-glibc x86_64-musl aarch64-glibc aarch64-musl x86_64-windows
	SEEDBED_BINARY=$(abspath $(BUILD)/seedbed) $(TEST_BIN)/pytest -q tests/platforms/test_*.py \
	    $(PYTEST_ARGS)
