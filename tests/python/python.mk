# What the tests of the package, the page and the manual's examples run.
.PHONY: surface-packages

test-tools: surface-packages native

# Node often comes from elsewhere, and Debian's package would then clash with it.
surface-packages:
	@$(NEED) chromium chromium-driver cmake curl dpkg-dev fonts-dejavu-core g++ git \
	    libcurl4-openssl-dev locales pkgconf $(if $(shell command -v node),,nodejs)

# The wheels in a bare chroot, and then beside the real torch and JAX. Each framework's environment
# borrows pytest from the tests' own.
.PHONY: wheel-test
WHEEL_SITE := $(abspath $(BUILD)/wheel-site)
wheel-test: wheel $(addprefix $(VENVS)/,test/ready torch/ready jax/ready)
	SEEDBED_BINARY=$(abspath $(BUILD)/seedbed) SEEDBED_WHEELS=$(abspath $(BUILD)/wheels) \
	    $(VENVS)/test/bin/pytest -q tests/python/test_wheels.py
	rm -rf $(WHEEL_SITE)
	$(VENVS)/test/bin/pip install --quiet --disable-pip-version-check --no-index --no-deps \
	    --target $(WHEEL_SITE) $(BUILD)/wheels/seedbed_native-*.whl
	for framework in torch jax; do \
	    SEEDBED_BINARY=$(abspath $(BUILD)/seedbed) \
	    PYTHONPATH=$(WHEEL_SITE):$$(realpath $(VENVS)/test/lib/python*/site-packages) \
	    $(VENVS)/$$framework/bin/python -m pytest -q tests/python/test_python_frameworks.py \
	        -k $$framework || exit; \
	done
