import secrets

import pytest

from loadtests.sandbox import Sandbox
from rules.domain import Definition
from tests.client import DEFINITION


@pytest.fixture
def box(database):
    """A new domain with a dimension of each kind."""
    return Sandbox(database, f"test_{secrets.token_hex(5)}", Definition(**DEFINITION))
