# `make wheel` puts the wheels of seedbed and seedbed-native in build/wheels. `make native` only
# puts the second one's package in build/python, where it follows the library as that is rebuilt.
.PHONY: wheel native python-headers

NATIVE_SOURCE := api/clients/python-native
NATIVE_PACKAGE := $(BUILD)/python/seedbed_native
WHEEL_WORK := $(BUILD)/wheel-work
WHEEL_TOOLS := $(abspath $(VENVS)/wheel/bin)
PIP_WHEEL := $(WHEEL_TOOLS)/pip wheel --quiet --disable-pip-version-check --no-index --no-deps \
             --no-build-isolation
PYTHON_HEADERS = $(shell $(PYTHON) -c 'import sysconfig; print(sysconfig.get_path("include"))')

native: $(NATIVE_PACKAGE)/library.abi3.so $(BUILD)/seedbed $(BUILD)/libseedbed.so
	@ln -sfr $(BUILD)/seedbed $(wildcard $(NATIVE_SOURCE)/seedbed_native/*.*) $(NATIVE_PACKAGE)
	@ln -sfr $(BUILD)/libseedbed.so $(NATIVE_PACKAGE)/libseedbed.so.1

$(NATIVE_PACKAGE)/library.abi3.so: $(NATIVE_SOURCE)/library.c core/seedbed.h \
                                   | $(BUILD)/libseedbed.so python-headers
	@mkdir -p $(@D)
	@echo "cc $<"
	@$(COMPILE) -isystem $(PYTHON_HEADERS) $(LDFLAGS) -shared -Wl,-rpath,'$$ORIGIN' $< -o $@ \
	    -L$(BUILD) -lseedbed

$(BUILD)/tidy/$(NATIVE_SOURCE)/library.ok: LANGUAGE += -isystem $(PYTHON_HEADERS)
$(BUILD)/tidy/$(NATIVE_SOURCE)/library.ok: | python-headers

python-headers:
	@$(NEED) python3 $(if $(wildcard $(PYTHON_HEADERS)/Python.h),,python3-dev)

# auditwheel copies in every library that a manylinux system may lack. Each comes with its licence,
# and with its package's record, which names the version of its source.
wheel: native $(VENVS)/wheel/ready
	rm -rf $(BUILD)/wheels $(WHEEL_WORK)
	@mkdir -p $(WHEEL_WORK)
	@cp -RL $(NATIVE_PACKAGE) $(WHEEL_WORK)
	@sed 's/@VERSION@/$(VERSION)/' $(NATIVE_SOURCE)/pyproject.toml.in >$(WHEEL_WORK)/pyproject.toml
	@docker/gather-files $(BUILD)/seedbed $(WHEEL_WORK)/root
	@cd $(WHEEL_WORK) && strip --strip-unneeded seedbed_native/seedbed seedbed_native/*.so* && \
	    mv root/usr/share/doc libraries && \
	    for record in root/var/lib/dpkg/status.d/*; do mv $$record libraries/$${record##*/}/package; done && \
	    rm -r libraries/libc6 && mv root/usr/share/common-licenses libraries
	$(PIP_WHEEL) --wheel-dir $(BUILD)/wheels ./api/clients/python
	$(PIP_WHEEL) --wheel-dir $(WHEEL_WORK)/bare $(abspath $(WHEEL_WORK))
	$(WHEEL_TOOLS)/wheel tags --remove --python-tag cp310 --abi-tag abi3 \
	    --platform-tag linux_$(ARCH) $(WHEEL_WORK)/bare/*.whl
	PATH="$(WHEEL_TOOLS):$$PATH" auditwheel repair --wheel-dir $(BUILD)/wheels $(WHEEL_WORK)/bare/*.whl
	@ls $(BUILD)/wheels/*
