"""What the sliding-tile family offers."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from puzzlemill.core.algorithms import common_algorithms
from puzzlemill.core.family import Family, ReadingOption
from puzzlemill.core.solver import heuristic_parameter
from puzzlemill.puzzles.tiles.heuristics import FAR_TILES, LINEAR_CONFLICT, MANHATTAN, MISPLACED, PATTERNS
from puzzlemill.puzzles.tiles.parity import explain
from puzzlemill.puzzles.tiles.rules import Tiles

if TYPE_CHECKING:
    from puzzlemill.drawing.scene import Scene
    from puzzlemill.reading.format import Format
    from puzzlemill.search.generator import Maker
    from puzzlemill.solutions.notation import Notation

_ALGORITHMS = common_algorithms(LINEAR_CONFLICT.name, MANHATTAN.name, MISPLACED.name)
_ALGORITHMS["auto"] = replace(_ALGORITHMS["auto"], entry="puzzlemill.puzzles.tiles.strategy:auto")
_ALGORITHMS["bnb"] = replace(
    _ALGORITHMS["bnb"],
    parameters={"heuristic": heuristic_parameter(MANHATTAN.name, MISPLACED.name, LINEAR_CONFLICT.name)},
)
_ALGORITHMS["ida"] = replace(
    _ALGORITHMS["ida"],
    summary="Iterative-deepening A* with pattern databases",
    entry="puzzlemill.puzzles.tiles.strategy:ida",
    parameters={"heuristic": heuristic_parameter(PATTERNS.name, LINEAR_CONFLICT.name, MANHATTAN.name, MISPLACED.name)},
)


def _formats() -> Sequence["Format"]:
    from puzzlemill.puzzles.tiles.formats import board_lines, grid, json_lists

    return grid.FORMAT, board_lines.FORMAT, json_lists.FORMAT


def _notations() -> Sequence["Notation"]:
    from puzzlemill.solutions.move_lists import direction_notation

    return (direction_notation(),)


def _scene(puzzle: Tiles) -> "Scene":
    from puzzlemill.puzzles.tiles.pictures import scene

    return scene(puzzle)


def _maker() -> type["Maker[Tiles]"]:
    from puzzlemill.puzzles.tiles.maker import TileMaker

    return TileMaker


def _check_goal(text: str) -> None:
    from puzzlemill.puzzles.tiles.formats.boards import parse_goal

    parse_goal(text)


def _build_table(size: str, progress: Callable[[float], None]) -> str:
    from puzzlemill.puzzles.tiles.patterns import build

    return build(size, progress)


TILES = Family(
    name=Tiles.family,
    rules=Tiles,
    algorithms=_ALGORITHMS,
    heuristics=(LINEAR_CONFLICT, MANHATTAN, MISPLACED, PATTERNS),
    blind=MANHATTAN,
    ranking=FAR_TILES,
    formats=_formats,
    options=(
        ReadingOption(
            name="goal",
            metavar="GOAL",
            help="Tiles: blank-last (default), blank-first, snail, or a board.",
            check=_check_goal,
        ),
    ),
    notations=_notations,
    solution_pattern=r"(?i)[UDLR][UDLR\s,;]*+",
    scene=_scene,
    maker=_maker,
    explain=explain,
    build_table=_build_table,
)
