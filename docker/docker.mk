# `make image` builds the container image and `make image-test` tests it, with Docker if an engine
# answers and otherwise with buildah, podman and runc. BASE names another Debian 12 image to build on.
IMAGE ?= seedbed:$(VERSION)
IMAGE_TOOL ?= $(shell docker info >/dev/null 2>&1 && echo docker || echo buildah)
.PHONY: image image-test deployment-tools

image:
	docker/build-image $(IMAGE_TOOL) $(IMAGE) $(BASE)

image-test: image $(VENVS)/test/ready
	$(if $(filter buildah,$(IMAGE_TOOL)),@$(NEED) podman runc)
	IMAGE=$(IMAGE) IMAGE_TOOL=$(IMAGE_TOOL) PYTHONPATH=tests/engines \
	    $(TEST_BIN)/pytest -q tests/deploy/container/test_image.py $(PYTEST_ARGS)

export NGINX_BINARY ?= $(abspath $(BUILD)/nginx)

test-tools: deployment-tools $(NGINX_BINARY)

deployment-tools:
	@$(NEED) curl docker-compose

$(abspath $(BUILD)/nginx):
	@$(NEED) libcrypt1 libpcre2-8-0 libssl3 zlib1g
	@$(UNPACK) nginx /usr/sbin/nginx $@
