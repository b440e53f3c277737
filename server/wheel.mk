# `make wheels` puts the wheel of seedbed in build/wheels, with those of seedbed-native for every
# platform, or for the PLATFORMS named. `make wheel` does so for this machine. `make native` only
# puts that package in build/python, where it follows the library as that is rebuilt.
.PHONY: wheel wheels native python-headers

NATIVE_SOURCE := api/clients/python-native
NATIVE_PACKAGE := $(BUILD)/python/seedbed_native
PLATFORMS ?= all
SOURCES := $(BUILD)/sources
SERVER_SOURCES := $(SOURCES)/libmicrohttpd/MHD_config.h $(SOURCES)/libuv1/LICENSE \
                  $(SOURCES)/jansson/src/jansson_config.h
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

wheel: PLATFORMS := this
wheel wheels: $(SERVER_SOURCES) $(VENVS)/zig/ready | python-headers
	rm -rf $(BUILD)/wheels
	$(VENVS)/zig/bin/python server/wheels/wheel_backend.py $(BUILD) $(PLATFORMS)

# What configure finds here holds for every 64-bit Linux.
$(SOURCES)/libmicrohttpd/MHD_config.h: | build-packages
	.ci/unpack-source libmicrohttpd $(@D)
	cd $(@D) && ./configure --quiet --disable-https --disable-dauth --disable-bauth \
	    --disable-postprocessor --disable-doc --disable-examples --disable-curl CFLAGS=-O0

$(SOURCES)/libuv1/LICENSE:
	.ci/unpack-source libuv1 $(@D)

$(SOURCES)/jansson/src/jansson_config.h:
	.ci/unpack-source jansson $(SOURCES)/jansson
	printf '#define HAVE_%s 1\n' STDINT_H UNISTD_H SCHED_H ATOMIC_BUILTINS >$(@D)/jansson_private_config.h
	sed 's/@json_inline@/inline/; s/@json_have_[a-z_]*@/1/' $@.in >$@
