"""Stages as text."""

from collections.abc import Sequence
from itertools import groupby

from puzzlemill.puzzles.bloxorz.rules import Bloxorz, Cell, Target


def write_testcases(stages: Sequence[Bloxorz]) -> str:
    """A numbered `TESTCASE` for each stage, with a line for each row of tiles."""
    return "".join(_testcase(number, stage) for number, stage in enumerate(stages, 1))


def _testcase(number: int, stage: Bloxorz) -> str:
    rows = groupby(stage.tiles.items(), key=lambda item: item[0][0])
    tiles = ",\n ".join(", ".join(f"{_cell(cell)}:{tile}" for cell, tile in row) for _, row in rows)
    buttons = ",\n ".join(
        f"{_cell(cell)}:[{kind},[{','.join(map(_target, targets))}]]" for cell, (kind, targets) in stage.buttons.items()
    )
    return f"TESTCASE{number}\n[\n{{{tiles}}},\n[{','.join(map(_cell, stage.cubes))}],\n{{{buttons}}}\n]\nEND\n"


def _cell(cell: Cell) -> str:
    return "({},{})".format(*cell)


def _target(target: Target) -> str:
    return _cell(target.cell) if target.action == "toggle" else '({},{},"{}")'.format(*target.cell, target.action)
