"""Fixtures that pytest finds by itself once this package is installed."""

import os
import shutil
import subprocess
from collections.abc import Iterator

import pytest

from . import Client
from ._default import import_native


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
