"""Stages as text, in each format. A drawn stage has its first row and column at the top left."""

from collections.abc import Sequence
from itertools import groupby, zip_longest

from puzzlemill.core.errors import UsageError
from puzzlemill.puzzles.bloxorz.rules import NORMAL, VOID, Bloxorz, Cell, Target


def write_testcases(stages: Sequence[Bloxorz], names: Sequence[str] = ()) -> str:
    """A numbered `TESTCASE` for each stage."""
    return "".join(write_testcase(*named, number) for number, named in enumerate(zip_longest(stages, names), 1))


def write_testcase(stage: Bloxorz, name: str | None = None, number: int = 1) -> str:
    """A line for each row of tiles. The name becomes a comment."""
    rows = groupby(stage.tiles.items(), key=lambda item: item[0][0])
    tiles = ",\n ".join(", ".join(f"{_cell(cell)}:{tile}" for cell, tile in row) for _, row in rows)
    buttons = ",\n ".join(
        f"{_cell(cell)}:[{kind},[{','.join(map(_target, targets))}]]" for cell, (kind, targets) in stage.buttons.items()
    )
    heading = f"TESTCASE{number}" + (f"  # {name}" if name else "")
    return f"{heading}\n[\n{{{tiles}}},\n[{','.join(map(_cell, stage.cubes))}],\n{{{buttons}}}\n]\nEND\n"


def write_terrain(stage: Bloxorz, name: str | None = None) -> str:
    return "\n".join(filter(None, [name, *_rows(stage, "-.oT", "S")])) + "\n"


def write_judge(stage: Bloxorz, name: str | None = None) -> str:
    rows = _rows(stage, "#E.O", "X")
    return "\n".join(filter(None, [name, f"{len(rows)} {len(rows[0])}", *rows, "0 0"])) + "\n"


def _rows(stage: Bloxorz, symbols: str, start: str) -> list[str]:
    """`symbols` are those of a void, a fragile, a normal and a goal tile."""
    if stage.buttons:
        raise UsageError("it has no buttons")
    if not stage.start.whole or any(stage.tiles[cube] != NORMAL for cube in stage.cubes):
        raise UsageError("its block starts whole, on normal tiles")
    rows, cols = (range(min(0, span.start), span.stop) for span in stage.extent)
    marks = {cell: symbols[tile] for cell, tile in stage.tiles.items()} | dict.fromkeys(stage.cubes, start)
    return ["".join(marks.get((row, col), symbols[VOID]) for col in cols) for row in rows]


def _cell(cell: Cell) -> str:
    return "({},{})".format(*cell)


def _target(target: Target) -> str:
    return _cell(target.cell) if target.action == "toggle" else '({},{},"{}")'.format(*target.cell, target.action)
