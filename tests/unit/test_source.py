"""Rules for the source that the linters can't check."""

import ast
from collections import Counter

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


def test_no_two_classes_share_a_name():
    folders = ("cli", "client", "dashboard", "models", "puzzlemill", "scheduler", "worker")
    trees = [ast.parse(file.read_text()) for folder in folders for file in (ROOT / folder).rglob("*.py")]
    names = Counter(node.name for tree in trees for node in ast.walk(tree) if isinstance(node, ast.ClassDef))
    assert names
    assert [name for name, count in names.items() if count > 1] == []
