.PHONY: sketch-accuracy

sketch-accuracy: native $(VENVS)/test/ready
	PYTHONPATH=api/clients/python:$(BUILD)/python $(VENVS)/test/bin/python tests/sketch/accuracy.py 20000
