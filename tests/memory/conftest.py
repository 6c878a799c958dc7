import pytest

from tests.memory.people import Person
from tests.model_server import ModelServer


@pytest.fixture
def user(domain):
    return Person(domain)


@pytest.fixture(scope="session")
def _model_server():
    with ModelServer() as server:
        yield server


@pytest.fixture
def model(_model_server):
    _model_server.reset()
    return _model_server
