# What the tests of the package, the page and the manual's examples run.
.PHONY: surface-packages

test-tools: surface-packages

# Node often comes from elsewhere, and Debian's package would then clash with it.
surface-packages:
	@$(NEED) chromium chromium-driver cmake curl dpkg-dev fonts-dejavu-core g++ git \
	    libcurl4-openssl-dev locales pkgconf $(if $(shell command -v node),,nodejs)
