"""The folder of public puzzles and their answers, which is not part of the project."""

import csv
import os
from pathlib import Path

import pytest

CORPUS = Path(os.environ.get("PUZZLEMILL_CORPUS", "unset")).resolve()
needs_corpus = pytest.mark.skipif("PUZZLEMILL_CORPUS" not in os.environ, reason="PUZZLEMILL_CORPUS is not set")


def expected():
    """The rows of expected.tsv; none if there is no corpus."""
    if "PUZZLEMILL_CORPUS" not in os.environ:
        return []
    with (CORPUS / "expected.tsv").open(newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))
