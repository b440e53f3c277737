import os
import signal

import pytest
from harness import Server, host_isas
from hypothesis import settings

ISAS = host_isas()[-1:] if os.environ.get("SEEDBED_TEST_ISAS") == "fastest" else host_isas()

# Under nohup, or in a script's background, these are ignored, and the programs under test would
# inherit that. A handler is not inherited.
for number in (signal.SIGHUP, signal.SIGINT):
    if signal.getsignal(number) == signal.SIG_IGN:
        signal.signal(number, lambda *_: None)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def server():
    with Server() as running:
        yield running


@pytest.fixture(scope="session", params=ISAS)
def isa_server(request):
    with Server("--isa", request.param) as running:
        yield running
