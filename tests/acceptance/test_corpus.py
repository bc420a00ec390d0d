"""Public puzzle files get their known answers."""

import re
import warnings
from functools import cache

import pytest

import puzzlemill
from tests.support.corpus import CORPUS, expected, needs_corpus

pytestmark = needs_corpus
HARD = re.compile(r"9x9_6|12x12_7|9x9-lines.txt#3|korf|fifteen-80|deepcubea")
"""Course boards 6 and 7, of which the first is also the third of the 9x9 lines, and the large tile sets."""
ROWS = [row for row in expected() if not HARD.search(f"{row['file']}#{row['index']}")]


@cache
def load(file, options):
    words = options.split()
    with warnings.catch_warnings(action="ignore"):
        return puzzlemill.load(
            CORPUS / file, **{key[2:]: value for key, value in zip(words[::2], words[1::2], strict=True)}
        )


def label(row):
    return f"{row['file']}#{row['index']}{row['options']}"


@pytest.mark.parametrize("row", [row for row in ROWS if row["answer"] != "invalid"], ids=label)
def test_expected_answer(row):
    puzzle = load(row["file"], row["options"])[int(row["index"]) - 1]
    result = puzzlemill.solve(puzzle, time_limit=None, memory_limit=2 << 30)
    if row["answer"] == "optimal":
        assert (result.length, result.optimal) == (int(row["moves"]), True)
    else:
        assert result.status == row["answer"]


@pytest.mark.parametrize("row", [row for row in ROWS if row["answer"] == "invalid"], ids=label)
def test_invalid_file_is_refused_with_file_line_and_cause(local, row):
    path = CORPUS / row["file"]
    done = local.run("solve", path, *row["options"].split(), code=1)
    assert re.match(rf"{re.escape(str(path))}:\d+: \w.+", done.stderr)
    assert "supported format" not in done.stderr


@pytest.mark.parametrize(("board", "length"), [("6x6_1", 21), ("12x12_7", 25)])
def test_course_solution_verifies_until_a_move_is_altered(local, board, length):
    puzzle, solution = CORPUS / f"rushhour/course/Rushhour{board}.csv", CORPUS / f"solutions/course-{board}.csv"
    assert f"in {length} moves" in local.run("verify", puzzle, solution).stdout
    rows = solution.read_text().splitlines()
    rows[5] = rows[5].partition(",")[0] + ",-11"
    altered = local.run("verify", puzzle, local.write("altered.csv", "\n".join(rows)), code=1)
    assert altered.stdout.startswith(f"altered.csv:6: move 5 ({rows[5]}) is illegal")
