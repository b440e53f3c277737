"""The Compose file and the Kubernetes manifest: valid for their tools, and fit for the server."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from harness import BINARY, ROOT
from wire import metrics

pytestmark = pytest.mark.plain_build

KUBERNETES = ROOT / "docker/kubernetes.yaml"


def output_of(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


@pytest.fixture(scope="module")
def grace_seconds():
    return int(re.search(r"--grace-period .*\[(\d+)s\]", output_of(BINARY, "serve", "--help"))[1])


@pytest.fixture(scope="module")
def budget_bytes(server):
    """The ceiling that docs/operations.md adds up."""
    shown = metrics(server)
    budgets = [limit for name, limit in shown.items() if re.fullmatch(r"max_\w+_bytes", name)]
    assert budgets
    return (
        sum(budgets) + shown["max_connections"] * (168 << 10) + shown["max_streams"] * (384 << 10)
    )


def test_compose_file(grace_seconds, budget_bytes):
    config = output_of("docker-compose", "-f", ROOT / "docker/compose.yaml", "config")
    seedbed = yaml.safe_load(config)["services"]["seedbed"]
    assert (Path(seedbed["build"]["context"]) / seedbed["build"]["dockerfile"]).is_file()
    assert int(seedbed["stop_grace_period"].removesuffix("s")) > grace_seconds
    memory = str(seedbed["deploy"]["resources"]["limits"]["memory"])
    assert int(memory.replace("G", "")) << (30 if "G" in memory else 0) > budget_bytes


def test_kubernetes_manifest_fits_the_schema():
    validator = Path(sys.executable).with_name("kubernetes-validate")
    report = output_of(validator, "--strict", KUBERNETES)
    assert re.findall(r"passed for resource (\w+)", report) == ["deployment", "service"]


def test_kubernetes_manifest_fits_the_server(server, grace_seconds, budget_bytes):
    deployment, service = yaml.safe_load_all(KUBERNETES.read_text())
    template = deployment["spec"]["template"]
    pod = template["spec"]
    (container,) = pod["containers"]
    assert service["spec"]["selector"] == template["metadata"]["labels"]
    assert service["spec"]["ports"][0]["targetPort"] == container["ports"][0]["name"]
    assert pod["enableServiceLinks"] is False
    pause = container["lifecycle"]["preStop"]["sleep"]["seconds"]
    assert pod["terminationGracePeriodSeconds"] > pause + grace_seconds
    assert int(container["resources"]["limits"]["memory"].removesuffix("Gi")) << 30 > budget_bytes
    assert container["image"].split(":") == output_of(BINARY, "--version").split()
    for probe in "readinessProbe", "livenessProbe":
        assert server.get(container[probe]["httpGet"]["path"]).status == 200


def test_the_dockerfile_copies_what_make_needs_to_install_packages(tmp_path):
    layers = (ROOT / "docker/Dockerfile").read_text().split("COPY . .")[0]
    for source, folder in re.findall(r"^COPY (\S+) (\S+)$", layers, re.MULTILINE):
        (tmp_path / folder).mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / source, tmp_path / folder)
    command = re.findall(r"^RUN (.*)$", layers, re.MULTILINE)[-1]
    assert "make build-packages" in command
    environment = {"PATH": os.environ["PATH"], "SEEDBED_NO_INSTALL": "1"}
    subprocess.run(command, shell=True, cwd=tmp_path, env=environment, check=True)


@pytest.mark.long
def test_the_images_tests_and_the_soak_can_still_start():
    """Neither runs in `make test`, and both import from the tests around them."""
    venv = Path(sys.prefix)
    make = ["make", "-sC", ROOT, f"VENVS={venv.parent}", f"BUILD={BINARY.parent}"]
    make += ["-o", "image", "-o", venv / "ready", "-o", BINARY, "IMAGE_TOOL=buildah"]
    assert "::test_it_is_under_20_mb" in output_of(*make, "image-test", "PYTEST_ARGS=--co")
    assert "--connections" in output_of(*make, "soak", "SOAK_ARGS=--help")
