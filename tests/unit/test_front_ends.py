"""The front ends work through the client. import-linter checks their imports, and this what they reach for."""

import ast

from tests.support.mill import ROOT


def test_no_front_end_takes_the_clients_database_or_backend():
    files = [file for folder in ("cli", "dashboard") for file in (ROOT / folder).rglob("*.py")]
    taken = [
        f"{file.relative_to(ROOT)}:{node.lineno}"
        for file in files
        for node in ast.walk(ast.parse(file.read_text()))
        if isinstance(node, ast.Attribute) and node.attr.lstrip("_") in ("database", "backend")
    ]
    assert files
    assert not taken
