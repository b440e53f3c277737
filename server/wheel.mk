# `make wheel` puts the wheels of seedbed and seedbed-native in build/wheels.
.PHONY: wheel

NATIVE_SOURCE := api/clients/python-native
NATIVE_PACKAGE := $(BUILD)/python/seedbed_native
WHEEL_WORK := $(BUILD)/wheel-work
WHEEL_TOOLS := $(abspath $(VENVS)/wheel/bin)
PIP_WHEEL := $(WHEEL_TOOLS)/pip wheel --quiet --disable-pip-version-check --no-index --no-deps \
             --no-build-isolation

# With build/python on PYTHONPATH, Python works in process on the library as it was last built.
all: $(NATIVE_PACKAGE)/py.typed
$(NATIVE_PACKAGE)/py.typed: | $(BUILD)/seedbed $(BUILD)/libseedbed.so
	@mkdir -p $(@D)
	@ln -sfr $| $(addprefix $(NATIVE_SOURCE)/seedbed_native/,__init__.py py.typed) $(@D)

# auditwheel copies in every library that a manylinux system may lack. Each comes with its licence,
# and with its package's record, which names the version of its source.
wheel: all $(VENVS)/wheel/ready
	rm -rf $(BUILD)/wheels $(WHEEL_WORK)
	@mkdir -p $(WHEEL_WORK)
	@cp -RL $(NATIVE_PACKAGE) $(WHEEL_WORK)
	@sed 's/@VERSION@/$(VERSION)/' $(NATIVE_SOURCE)/pyproject.toml.in >$(WHEEL_WORK)/pyproject.toml
	@docker/gather-files $(BUILD)/seedbed $(WHEEL_WORK)/root
	@cd $(WHEEL_WORK) && strip --strip-unneeded seedbed_native/seedbed seedbed_native/libseedbed.so && \
	    mv root/usr/share/doc libraries && \
	    for record in root/var/lib/dpkg/status.d/*; do mv $$record libraries/$${record##*/}/package; done && \
	    rm -r libraries/libc6 && mv root/usr/share/common-licenses libraries
	$(PIP_WHEEL) --wheel-dir $(BUILD)/wheels ./api/clients/python
	$(PIP_WHEEL) --wheel-dir $(WHEEL_WORK)/bare $(abspath $(WHEEL_WORK))
	PATH="$(WHEEL_TOOLS):$$PATH" auditwheel repair --wheel-dir $(BUILD)/wheels $(WHEEL_WORK)/bare/*.whl
	@ls $(BUILD)/wheels/*
