import pytest

from herdlib.models.server import client
from tests.server.mock import MockServer


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(client, "FIRST_WAIT_SECONDS", 0.0001)
    with MockServer() as mock:
        yield mock
