# `make bench` runs seedbed and its peers in turns, and prints a table for each group of rows.
# `make performance-page` also writes those tables into docs/performance.md.
#   ONLY="kernels http"   picks groups
#   ROUNDS=3              sets how many turns each side gets
#   BASE=../old/build     adds the group `base`, which compares with that build of seedbed
.PHONY: bench performance-page bench-tools bench-wheels

comma := ,
BENCH_GROUPS := $(subst $(comma), ,$(or $(ONLY), \
                  kernels ars engines inputs python wasm http summary scaling $(if $(BASE),base)))
BENCH_NEEDS_kernels := numpy torch jax tensorflow $(if $(filter x86_64,$(ARCH)),mkl)
BENCH_NEEDS_ars := $(if $(filter x86_64,$(ARCH)),mkl)
BENCH_NEEDS_engines := numpy torch jax tensorflow mindspore paddle onnxruntime
BENCH_NEEDS_inputs := numpy
BENCH_NEEDS_python := torch models
BENCH_NEEDS_http := torch
BENCH_VENVS := test $(foreach group,$(BENCH_GROUPS),$(BENCH_NEEDS_$(group)))
BENCH_BUILD := $(BUILD)/tests/bench

$(BENCH_BUILD)/libseedbed.so: $(BENCH_BUILD)/choose_isa.o $(API_OBJECTS) $(CORE_OBJECTS)
	@$(LINK) -shared $^ -o $@ -lm

# For PyTorch's environment, which has NumPy but not ml_dtypes.
bench-wheels: wheel $(VENVS)/test/ready
	@rm -rf $(BENCH_BUILD)/wheels
	@$(VENVS)/test/bin/pip install --quiet --disable-pip-version-check --no-deps \
	    --target $(BENCH_BUILD)/wheels -c tests/requirements/test.txt ml_dtypes $(BUILD)/wheels/*.whl

bench-tools: $(BUILD)/seedbed $(BENCH_BUILD)/libseedbed.so $(BENCH_VENVS:%=$(VENVS)/%/ready) \
             $(if $(filter http,$(BENCH_GROUPS)),$(NGINX_BINARY)) \
             $(if $(filter wasm,$(BENCH_GROUPS)),dist surface-packages) \
             $(if $(filter python,$(BENCH_GROUPS)),bench-wheels)
	@$(NEED) curl $(if $(filter http base,$(BENCH_GROUPS)),wrk)

bench performance-page: bench-tools
	@PYTHONPATH=tests/support SEEDBED_BINARY=$(abspath $(BUILD)/seedbed) $(VENVS)/test/bin/python \
	    tests/bench/bench.py $(if $(ROUNDS),--rounds $(ROUNDS)) $(if $(BASE),--base $(BASE)) \
	    $(if $(filter performance-page,$@),--write-page) $(BENCH_GROUPS)
