# `make oracle` installs each framework and compares it with seedbed on fresh random requests.
# `make oracle-jax ORACLE_ARGS="--count 5000 --seed 7"` does one, and repeats a run.
ORACLES := $(patsubst tests/oracle/%_oracle.py,oracle-%,$(wildcard tests/oracle/*_oracle.py))
.PHONY: oracle $(ORACLES)

oracle: $(ORACLES)

$(ORACLES): oracle-%: $(BUILD)/seedbed $(VENVS)/%/ready
	$(VENVS)/$*/bin/python tests/oracle/compare.py $* --binary $(BUILD)/seedbed $(ORACLE_ARGS)

# Both ends of each range of releases that the engines tell apart. Each is installed, compared under
# its `version`, and deleted. `make oracle-release-torch-2.9.1` does any one.
RELEASES := $(addprefix torch-,1.13.0 1.13.1 2.0.0 2.0.1 2.1.0 2.6.0 2.7.0 2.11.0 2.12.0 2.12.1 2.13.0 2.16.0) \
            $(addprefix jax-,0.4.34 0.4.38 0.5.0 0.5.1 0.5.2 0.5.3 0.6.0 0.6.2 0.7.0 0.7.1 0.7.2 \
                0.8.0 0.8.1 0.8.2 0.10.0 0.10.1 0.10.2 0.11.0 0.11.1 0.11.2 0.12.0 0.12.1 0.12.2)
# PyTorch 1.13 has no wheel for a later Python than 3.11, and JAX 0.11 none for one before 3.12.
python_for = $(if $(filter jax-0.11.% jax-0.12.%,$1),$(NEWER_PYTHON),$(OLDER_PYTHON))
OLDER_PYTHON := python3.11
NEWER_PYTHON := python3.13

oracle: $(addprefix oracle-release-,$(RELEASES)) oracle-erfinv

oracle-release-%: $(BUILD)/seedbed
	rm -rf $(VENVS)/release-$*
	$(call python_for,$*) tests/oracle/install_release.py $* $(VENVS)/release-$*
	PYTHONPATH=$(VENVS)/release-$* $(call python_for,$*) tests/oracle/compare.py \
	    $(firstword $(subst -, ,$*)) --release --binary $< $(ORACLE_ARGS)
	rm -r $(VENVS)/release-$*

.PHONY: oracle-erfinv
oracle-erfinv: $(BUILD)/seedbed $(VENVS)/torch/ready
	$(VENVS)/torch/bin/python tests/oracle/erfinv_bound.py $(BUILD)/seedbed
