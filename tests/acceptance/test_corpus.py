"""Public puzzle files get their known answers."""

import re
import warnings
from functools import cache

import pytest

import puzzlemill
from tests.corpus import CORPUS, expected, needs_corpus

pytestmark = needs_corpus
HARD = re.compile(r"9x9_[56]|12x12_7|9x9-lines|korf|fifteen-80|deepcubea")
READ = re.compile(r"rushhour/(course|rush1000)|bloxorz/(Input|original)")
ROWS = [row for row in expected() if READ.match(row["file"]) and not HARD.search(row["file"])]


@cache
def load(file, options):
    words = options.split()
    with warnings.catch_warnings(action="ignore"):
        return puzzlemill.load(
            CORPUS / file, **{key[2:]: value for key, value in zip(words[::2], words[1::2], strict=True)}
        )


@pytest.mark.parametrize("row", ROWS, ids=lambda row: f"{row['file']}#{row['index']}{row['options']}")
def test_expected_answer(row):
    result = puzzlemill.solve(load(row["file"], row["options"])[int(row["index"]) - 1])
    if row["answer"] == "optimal":
        assert (result.length, result.optimal) == (int(row["moves"]), True)
    else:
        assert result.status == row["answer"]
