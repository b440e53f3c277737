# `make oracle` installs each framework and compares it with seedbed on fresh random requests.
# `make oracle-jax ORACLE_ARGS="--count 5000 --seed 7"` does one, and repeats a run.
ORACLES := $(patsubst tests/oracle/%_oracle.py,oracle-%,$(wildcard tests/oracle/*_oracle.py))
.PHONY: oracle $(ORACLES)

oracle: $(ORACLES)

$(ORACLES): oracle-%: $(BUILD)/seedbed $(VENVS)/%/ready
	$(VENVS)/$*/bin/python tests/oracle/compare.py $* --binary $(BUILD)/seedbed $(ORACLE_ARGS)
