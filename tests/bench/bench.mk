# `make bench` runs seedbed and its peers in turns, and prints one table.
# ONLY picks groups of rows: ONLY="kernels engines http scaling". ROUNDS sets how many turns.
.PHONY: bench

comma := ,
BENCH_GROUPS := $(subst $(comma), ,$(or $(ONLY),kernels engines http scaling))
BENCH_VENVS_kernels := numpy torch jax tensorflow $(if $(filter x86_64,$(ARCH)),mkl)
BENCH_VENVS_engines := numpy torch jax tensorflow mindspore paddle onnxruntime
BENCH_VENVS_http := torch
BENCH_VENVS := test $(foreach group,$(BENCH_GROUPS),$(BENCH_VENVS_$(group)))

bench: all $(BENCH_VENVS:%=$(VENVS)/%/ready) $(if $(filter http,$(BENCH_GROUPS)),$(NGINX_BINARY))
	@$(NEED) curl $(if $(filter http,$(BENCH_GROUPS)),wrk)
	@PYTHONPATH=tests/support SEEDBED_BINARY=$(abspath $(BUILD)/seedbed) $(VENVS)/test/bin/python \
	    tests/bench/bench.py $(if $(ROUNDS),--rounds $(ROUNDS)) $(BENCH_GROUPS)
