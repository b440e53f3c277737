# `make dist` writes the library as one C file, and as a package for JavaScript, into build/dist.
.PHONY: dist lint-javascript

DIST := $(BUILD)/dist
ONE_FILE := api/clients/one-file
JAVASCRIPT := api/clients/javascript
LIBRARY_SOURCES := $(call sources_in,core) $(API_OBJECTS:$(BUILD)/%.o=%.c)
DIST_C := $(addprefix $(DIST)/,seedbed.c seedbed.h CMakeLists.txt)
DIST_JAVASCRIPT := seedbed.wasm seedbed.mjs seedbed.d.mts package.json NOTICE

dist: $(DIST_C) $(DIST)/seedbed-$(VERSION).tgz

$(DIST)/seedbed.c: $(LIBRARY_SOURCES) $(shell find core api -name '*.h' -o -name '*.def') \
                   $(wildcard $(ONE_FILE)/*.py $(ONE_FILE)/*.in) core/isa/isas.mk Makefile | build-packages
	@$(NEED) python3
	@mkdir -p $(@D)
	@echo "join $@"
	@$(PYTHON) -B $(ONE_FILE)/join.py $(VERSION) $(LIBRARY_SOURCES) --isa portable:: \
	    $(foreach arch,x86_64 aarch64,$(foreach isa,$(ISAS_$(arch)),--isa '$(isa):$(arch):$(ISA_FLAGS_$(isa))')) >$@

$(DIST)/seedbed.h: core/seedbed.h
	@install -D -m 644 $< $@

$(DIST)/CMakeLists.txt: $(ONE_FILE)/CMakeLists.txt
	@install -D -m 644 $< $@

$(DIST)/%: $(JAVASCRIPT)/%
	@install -D -m 644 $< $@

$(DIST)/package.json: $(JAVASCRIPT)/package.json.in Makefile
	@mkdir -p $(@D)
	@sed 's/@VERSION@/$(VERSION)/' $< >$@

# Each of these files opens with the notice of the work that it draws on.
$(DIST)/NOTICE: $(wildcard core/math/*.isa.c)
	@mkdir -p $(@D)
	@sed -sn '1,/\*\//p' $^ >$@

WASM_CC ?= clang --target=wasm32-wasi
WASM_FLAGS := -O2 -msimd128 -mbulk-memory -mnontrapping-fptoint -msign-ext -I.
$(BUILD)/wasm/seedbed.o: $(DIST)/seedbed.c
	@$(NEED) clang lld wasi-libc libclang-rt-dev-wasm32
	@mkdir -p $(@D)
	@echo "cc $< (wasm)"
	@$(WASM_CC) $(WASM_FLAGS) -c $< -o $@

# The stack lies lowest, so that to overrun it is a trap.
$(DIST)/seedbed.wasm: $(BUILD)/wasm/seedbed.o $(JAVASCRIPT)/exports.c
	@echo "link $@"
	@$(WASM_CC) $(WASM_FLAGS) $(WARNINGS) -mexec-model=reactor $^ -o $@ \
	    -Wl,--strip-all,--stack-first,-z,stack-size=1048576,--export=malloc,--export=free \
	    $(foreach name,get post size header read close,-Wl,--export=sb_js_$(name))

# As `npm pack` lays it out.
$(DIST)/seedbed-$(VERSION).tgz: $(addprefix $(DIST)/,$(DIST_JAVASCRIPT))
	@tar -czf $@ -C $(DIST) --transform 's,^,package/,' --owner 0 --group 0 --mode 644 \
	    --mtime 1985-10-26 $(DIST_JAVASCRIPT)

# TypeScript would read only the declarations if the module kept its name, and Debian 12's ESLint
# cannot parse import.meta.
lint: lint-javascript
lint-javascript: $(DIST)/seedbed.d.mts
	@$(NEED) eslint node-typescript
	@install -D $(JAVASCRIPT)/seedbed.mjs $(BUILD)/typed/module.mjs
	@cp $< $(BUILD)/typed
	tsc --noEmit --checkJs --strict --noUnusedLocals --noUnusedParameters --noImplicitReturns \
	    --skipLibCheck --target es2020 --module node16 $(BUILD)/typed/module.mjs
	sed 's/import[.]meta/self/' $(JAVASCRIPT)/seedbed.mjs | \
	    NODE_PATH=/usr/share/nodejs eslint -c $(JAVASCRIPT)/eslint.json --no-eslintrc -f unix --stdin
