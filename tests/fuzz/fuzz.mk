# libFuzzer under ASan and UBSan, a program per file of targets/.
# `make fuzz` runs each for FUZZ_SECONDS, `make fuzz-npy` one; what they learn is kept in the build
# tree. `make fuzz-short`, a part of `make test`, runs each a fixed number of times from its seeds.
FUZZ_SECONDS ?= 600
FUZZ_RUNS ?= 10000
# Each of its inputs grows to a hundred times the others' length.
GROWTH_RUNS ?= 20
FUZZ_BUILD := $(BUILD)/fuzz
FUZZ_NAMES := $(basename $(notdir $(wildcard tests/fuzz/targets/*.c)))
# Clang cannot honour `omp simd` in a loop that holds a sanitizer's checks, and would say so.
FUZZ_CFLAGS := -O1 -gline-tables-only -Wno-pass-failed -DSB_FUZZING -fno-sanitize-recover=all \
               -fsanitize=address,undefined,fuzzer-no-link \
               -fsanitize-coverage-ignorelist=tests/fuzz/unguided.txt
.PHONY: fuzz fuzz-short fuzzers $(FUZZ_NAMES:%=fuzz-%) $(FUZZ_NAMES:%=fuzz-short-%)

fuzz: $(FUZZ_NAMES:%=fuzz-%)
fuzz-short: $(FUZZ_NAMES:%=fuzz-short-%)

fuzzers: sanitize-build
	@$(NEED) clang libclang-rt-dev llvm python3
	@$(MAKE) --no-print-directory BUILD=$(FUZZ_BUILD) CC=clang CFLAGS='$(FUZZ_CFLAGS)' \
	    KERNEL_BUILD=$(SANITIZE_BUILD) $(FUZZ_NAMES:%=$(FUZZ_BUILD)/%-fuzzer)

# Kernels are slow to compile and are not traced, so the fuzzers take those of the sanitizers' build.
FUZZ_CORE := $(filter-out %.isa.o,$(CORE_OBJECTS)) \
             $(patsubst $(BUILD)/%,$(KERNEL_BUILD)/%,$(filter %.isa.o,$(CORE_OBJECTS)))
$(FUZZ_NAMES:%=$(BUILD)/%-fuzzer): $(BUILD)/%-fuzzer: $(BUILD)/tests/fuzz/targets/%.o \
    $(call objects_of,$(wildcard tests/fuzz/*.c)) $(API_OBJECTS) $(FUZZ_CORE)
	@echo "link $@"
	@$(LINK) -fsanitize=fuzzer $^ -o $@ -ljansson -lm

# $(call fuzz,target,corpus folder,flags). The log is shown only for a finding.
define fuzz
@$(PYTHON) tests/fuzz/unpack_seeds.py tests/fuzz/seeds/$1.txt $2
@$(FUZZ_BUILD)/$1-fuzzer -max_len=1024 -timeout=60 -artifact_prefix=$(FUZZ_BUILD)/$1- \
    -dict=tests/fuzz/seeds/$(if $(filter query json growth,$1),request,$1).dict $3 $2 2>$2.log \
    || { tail -n 80 $2.log; false; }
@echo "fuzz $1: $$(tail -n 1 $2.log), no finding"
endef

$(FUZZ_NAMES:%=fuzz-%): fuzz-%: fuzzers
	$(call fuzz,$*,$(FUZZ_BUILD)/corpus/$*,-max_total_time=$(FUZZ_SECONDS))

$(FUZZ_NAMES:%=fuzz-short-%): fuzz-short-%: fuzzers
	@rm -rf $(FUZZ_BUILD)/short/$*
	$(call fuzz,$*,$(FUZZ_BUILD)/short/$*,-seed=1 -runs=$(if $(filter growth,$*),$(GROWTH_RUNS),$(FUZZ_RUNS)))
