import pytest
from python_sources import in_process
from seedbed import Client


@pytest.fixture(params=["http", pytest.param("in process", marks=pytest.mark.plain_build)])
def source(request, server):
    """Each of the two that answer Python's calls."""
    return Client(server.url, cache="") if request.param == "http" else in_process()
