import pytest

from puzzlemill.core import registry
from puzzlemill.plugins.definitions import defined


@pytest.fixture(autouse=True)
def plugins_are_forgotten_afterwards():
    tables = [(table, dict(table)) for table in (registry._families, registry._heuristics, defined)]
    yield
    for table, before in tables:
        table.clear()
        table.update(before)
