# `make` builds, `make run` serves, `make test` checks. Other targets stand in the *.mk files.
VERSION := 1.2.0
BUILD ?= build
VENVS ?= .venv
PYTHON ?= python3
CFLAGS ?= -O2 -g

.DEFAULT_GOAL := all
MAKEFLAGS += --no-print-directory
.DELETE_ON_ERROR:
.PHONY: all run clean build-packages

NEED := .ci/need-packages
UNPACK := .ci/unpack-program
# For a sub-make: every core, unless the caller has chosen a number.
PARALLEL = $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))
BUILD_PACKAGES := gcc libc6-dev libmicrohttpd-dev libjansson-dev libuv1-dev nettle-dev
SERVER_LIBS ?= -lmicrohttpd -luv -ljansson -lnettle -fopenmp

WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla \
            $(if $(WERROR),-Werror)
# These come last, so that CFLAGS cannot undo them: fusing, or merging sin and cos, changes bits.
# GCC 12's straight-line vectoriser drops the rounding from two neighbouring (double)(float)x.
EXACT := -ffp-contract=off -fno-math-errno -fno-builtin-sin -fno-builtin-cos -fno-strict-aliasing \
         -fno-tree-slp-vectorize
LANGUAGE := -std=c11 -D_GNU_SOURCE -DSB_VERSION='"$(VERSION)"' -I. -fopenmp-simd
COMPILE = $(CC) $(LANGUAGE) -fPIC -fvisibility=hidden $(WARNINGS) $(CPPFLAGS) $(CFLAGS) $(EXACT)
LINK = $(CC) -pthread $(CFLAGS) $(LDFLAGS)

include core/isa/isas.mk

sources_in = $(sort $(shell find $1 -name '*.c' -not -path 'api/clients/*'))
objects_of = $(patsubst %.c,$(BUILD)/%.o,$1)
KERNEL_SOURCES := $(filter %.isa.c,$(call sources_in,core))
CORE_OBJECTS := $(call objects_of,$(filter-out $(KERNEL_SOURCES),$(call sources_in,core))) \
                $(foreach isa,$(ISAS),$(KERNEL_SOURCES:%.c=$(BUILD)/$(isa)/%.o))
API_OBJECTS := $(call objects_of,$(call sources_in,api))
SERVER_OBJECTS := $(call objects_of,$(call sources_in,server))

all: $(BUILD)/seedbed $(BUILD)/libseedbed.a $(BUILD)/libseedbed.so

run:
	@$(MAKE) $(PARALLEL) $(BUILD)/seedbed
	$(BUILD)/seedbed serve $(ARGS)

clean:
	rm -rf $(BUILD)

build-packages:
	@$(NEED) $(BUILD_PACKAGES)

$(BUILD)/seedbed: $(SERVER_OBJECTS) $(API_OBJECTS) $(CORE_OBJECTS)
	@echo "link $@"
	@$(LINK) $^ -o $@ $(SERVER_LIBS) -lm

$(BUILD)/libseedbed.a: $(API_OBJECTS) $(CORE_OBJECTS)
	@rm -f $@
	@$(AR) rcs $@ $^

# Its threads outlive each call, so it must never be unloaded.
$(BUILD)/libseedbed.so: $(API_OBJECTS) $(CORE_OBJECTS)
	@echo "link $@"
	@$(LINK) -shared -Wl,-soname,libseedbed.so.1,-z,nodelete $^ -o $@ -lm

$(BUILD)/server/cli/serve_parts.o: LANGUAGE += -fopenmp
$(BUILD)/%.o: %.c Makefile | build-packages
	@mkdir -p $(@D)
	@echo "cc $<"
	@$(COMPILE) -MMD -MP -c $< -o $@

define kernel_rule
$(BUILD)/$1/%.o: %.c Makefile | build-packages
	@mkdir -p $$(@D)
	@echo "cc $$< ($1)"
	@$$(COMPILE) $$(call isa_flags,$1) -MMD -MP -c $$< -o $$@
endef
$(foreach isa,$(ISAS),$(eval $(call kernel_rule,$(isa))))

# A virtual environment per file of tests/requirements.
.PRECIOUS: $(VENVS)/%/ready
$(VENVS)/%/ready: tests/requirements/%.txt
	@$(NEED) python3 python3-venv
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/pip install --quiet --disable-pip-version-check --no-compile -r $<
	@touch $@

include $(sort $(wildcard */*.mk tests/*/*.mk))
-include $(shell find $(BUILD) -name '*.d' -type f 2>/dev/null)
