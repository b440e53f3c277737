"""Fixtures and flags that pytest finds by itself once this package is installed."""

import os
import shutil
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import pytest

from . import Client, tensor
from ._default import import_native
from ._expectations import Expectations, Updates
from ._request import is_torch
from ._seeding import OWN_STREAMS
from ._test_inputs import Inputs, stream_of

INPUTS = pytest.StashKey[Inputs]()
EXPECTATIONS = pytest.StashKey[Expectations]()


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("seedbed")
    group.addoption("--seedbed-seed", type=int, default=0, metavar="N", help="changes every draw")
    group.addoption(
        "--seedbed-torch",
        action="store_true",
        help='runs each test inside seedbed.torch.use("philox"), on a stream of its own',
    )
    group.addoption(
        "--seedbed-update", action="store_true", help="writes the sketches of seedbed_expect"
    )


def pytest_configure(config: pytest.Config) -> None:
    if config.getoption("seedbed_update") and not hasattr(config, "workerinput"):
        config.pluginmanager.register(Updates())


def name_of(node: Any) -> str:
    """Unlike a node's id, it does not depend on pytest's root folder, or on xdist's groups."""
    kinds = (pytest.Module, pytest.Class, pytest.Item)
    chain = [each for each in node.listchain() if isinstance(each, kinds)]
    return "::".join(each.path.name if each is chain[0] else each.name for each in chain)


def inputs_of(node: Any) -> Inputs:
    """What is added here is printed when the test fails, or a test inside the node."""
    inputs: Inputs = node.stash.setdefault(INPUTS, Inputs())
    return inputs


@contextmanager
def torch_stream(node: Any, *names: object) -> Iterator[None]:
    """The names go into seed2, so tests that all call manual_seed(0) still differ."""
    if not node.config.getoption("seedbed_torch"):
        yield
        return
    import torch

    from .torch import use

    seed = node.config.getoption("seedbed_seed")
    stream = stream_of(seed, name_of(node), *names)
    with torch.random.fork_rng(devices=[]), use("philox", seed2=stream) as route:
        route.on_draw = inputs_of(node).add
        torch.default_generator.manual_seed(stream)
        yield


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_protocol(item: pytest.Item) -> Iterator[None]:
    with torch_stream(item):
        yield


@pytest.hookimpl(hookwrapper=True)
def pytest_make_collect_report(collector: pytest.Collector) -> Iterator[None]:
    """A module may draw as it is imported."""
    with torch_stream(collector):
        yield


@pytest.hookimpl(hookwrapper=True)
def pytest_fixture_setup(fixturedef: Any, request: Any) -> Iterator[None]:
    """A shared fixture must not draw from the stream of whichever test needs it first."""
    if request.scope == "function":
        yield
        return
    with torch_stream(request.node, fixturedef.argname, request.param_index):
        yield


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item: pytest.Item) -> Iterator[None]:
    outcome: Any = yield
    report = outcome.get_result()
    if report.failed:
        lines = []
        for depth, node in enumerate(item.listchain()):
            if INPUTS in node.stash:
                lines += node.stash[INPUTS].commands("input" if node is item else f"shared{depth}-")
        if lines:
            report.sections.append(("seedbed inputs", "\n".join(lines)))
    if report.when == "call" and report.passed and EXPECTATIONS in item.stash:
        expected = item.stash[EXPECTATIONS]
        if expected.updates:
            report.seedbed_sketches = str(expected.path), expected.test, expected.made
    if report.when == "teardown" and INPUTS in item.stash:
        del item.stash[INPUTS]


@pytest.fixture
def seedbed_draw(request: pytest.FixtureRequest) -> Callable[..., Any]:
    """seedbed.tensor, with a name first. Each test and name has a stream of its own."""

    def draw(name: str, op: str, shape: Any = None, **fields: Any) -> Any:
        stream = stream_of(request.config.getoption("seedbed_seed"), name_of(request.node), name)
        has_own_stream = str(fields.get("engine") or "philox").strip().lower() in OWN_STREAMS
        chosen = "seed2" if has_own_stream else "seed"
        if chosen in fields:
            raise TypeError(f"seedbed_draw chooses {chosen}; for your own, call seedbed.tensor")
        # Every framework takes a seed of 24 bits, and ONNX Runtime no more.
        fields[chosen] = stream if has_own_stream else stream % 2**24
        like = fields.get("like")
        dtypes = (fields.get("dtype"), fields.get("cast"), getattr(like, "dtype", None))
        wants_torch = fields.keys() & {"device", "requires_grad"}
        if wants_torch or any(is_torch(dtype, "dtype") for dtype in dtypes):
            from .torch import _factories

            made, asked = _factories.tensor(op, shape, **fields), _factories.request_of(fields)
        else:
            made, asked = tensor(op, shape, **fields), fields
        inputs_of(request.node).add(name, {"op": op, "shape": shape, **asked})
        return made

    return draw


@pytest.fixture
def seedbed_expect(request: pytest.FixtureRequest) -> Expectations:
    """Takes a name, an array and perhaps `rtol`, and compares with a sketch beside the test."""
    test = name_of(request.node).partition("::")[2]
    if seed := request.config.getoption("seedbed_seed"):
        test += f" with --seedbed-seed {seed}"
    path = request.path.with_suffix(".sketches.json")
    expectations = Expectations(path, test, request.config.getoption("seedbed_update"))
    request.node.stash[EXPECTATIONS] = expectations
    return expectations


@pytest.fixture(scope="session")
def seedbed_url() -> Iterator[str]:
    """SEEDBED_URL, or else its own server, from SEEDBED_BINARY, seedbed-native or the PATH."""
    if url := os.environ.get("SEEDBED_URL"):
        yield url
        return
    native = import_native()
    name = os.environ.get("SEEDBED_BINARY") or (native.PROGRAM if native else "seedbed")
    binary = shutil.which(name)
    if not binary:
        advice = "install seedbed-native, or set SEEDBED_BINARY or SEEDBED_URL"
        pytest.fail(f"cannot run {name}; {advice}", pytrace=False)
    command = [binary, "serve", "--host", "127.0.0.1", "--port", "0"]
    # The token is another server's, so no Client would send it to this one.
    variables = {name: value for name, value in os.environ.items() if name != "SEEDBED_TOKEN"}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=variables) as server:
        try:
            line = server.stdout.readline() if server.stdout else ""
            if not line.startswith("listening on "):
                pytest.fail(f"{binary} did not start; see its standard error", pytrace=False)
            yield line.split()[-1]
        finally:
            server.terminate()


@pytest.fixture(scope="session")
def seedbed_client(seedbed_url: str) -> Client:
    """A Client of seedbed_url."""
    return Client(seedbed_url)
