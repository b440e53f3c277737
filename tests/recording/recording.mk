# `make recording-test` installs PyTorch, transformers and diffusers, and records real programs.
# `make recording-notes` writes the notes anew on which `make test` checks the recorder.
.PHONY: recording-test recording-notes

WITH_RECORDER = SEEDBED_BINARY=$(abspath $(BUILD)/seedbed) \
                PYTHONPATH=api/clients/python:$(BUILD)/python $(VENVS)/models/bin/python

recording-test: all native $(VENVS)/models/ready
	$(WITH_RECORDER) -m pytest -q tests/recording $(PYTEST_ARGS)
	$(WITH_RECORDER) tests/recording/gpt2.py $(BUILD)/seedbed

recording-notes: all native $(VENVS)/models/ready
	$(WITH_RECORDER) tests/recording/stored_notes.py
