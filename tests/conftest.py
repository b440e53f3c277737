import pytest
from harness import Server, host_isas
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def server():
    with Server() as running:
        yield running


@pytest.fixture(scope="session", params=host_isas())
def isa_server(request):
    with Server("--isa", request.param) as running:
        yield running
