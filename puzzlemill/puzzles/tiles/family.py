"""What the sliding-tile family offers."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from puzzlemill.core.puzzle.family import ArrayForm, Family, ReadingOption
from puzzlemill.core.puzzle.formats import Format, Notation
from puzzlemill.core.puzzle.maker import Maker
from puzzlemill.core.puzzle.scene import Scene
from puzzlemill.core.solving.algorithms import common_algorithms
from puzzlemill.core.solving.solver import heuristic_parameter
from puzzlemill.core.solving.space import Heuristic, Space
from puzzlemill.core.solving.tracker import loaded_once
from puzzlemill.puzzles.tiles.heuristics import CONFLICT_COSTS, MANHATTAN_COSTS, MISPLACED_COSTS, Costs, beam_costs
from puzzlemill.puzzles.tiles.parity import explain
from puzzlemill.puzzles.tiles.rules import Tiles


@loaded_once
def _prepare() -> Callable[[Tiles, Costs], Space]:
    from puzzlemill.puzzles.tiles.kernel import prepare

    return prepare


def _admissible(name: str, summary: str, costs: Costs) -> Heuristic:
    return Heuristic(name=name, summary=summary, admissible=True, prepare=lambda board, _: _prepare()(board, costs))


MISPLACED = _admissible("misplaced", "The tiles that are not on their goal cell", MISPLACED_COSTS)
MANHATTAN = _admissible("manhattan", "The sum of the tiles' distances", MANHATTAN_COSTS)
LINEAR_CONFLICT = _admissible("linear-conflict", "Also two moves for each tile that must make way", CONFLICT_COSTS)
PATTERNS = _admissible("patterns", "Pattern databases; linear conflicts where there are none", CONFLICT_COSTS)
"""The databases have a search of their own, which `strategy.ida` picks. The costs serve boards without them."""
FAR_TILES = Heuristic(
    name="far-tiles",
    summary="Distances and conflicts, with far tiles weighing more",
    admissible=False,
    prepare=lambda board, _: _prepare()(board, beam_costs(board)),
)

_ALGORITHMS = common_algorithms(LINEAR_CONFLICT.name, MANHATTAN.name, MISPLACED.name)
_ALGORITHMS["auto"] = replace(
    _ALGORITHMS["auto"],
    entry="puzzlemill.puzzles.tiles.strategy:auto",
    splitter="puzzlemill.puzzles.tiles.parts:AutoSplitter",
    version="2",
)
_ALGORITHMS["beam"] = replace(_ALGORITHMS["beam"], entry="puzzlemill.puzzles.tiles.learned_beam:beam", version="2")
_ALGORITHMS["bnb"] = replace(
    _ALGORITHMS["bnb"],
    parameters={"heuristic": heuristic_parameter(MANHATTAN.name, MISPLACED.name, LINEAR_CONFLICT.name)},
)
_ALGORITHMS["ida"] = replace(
    _ALGORITHMS["ida"],
    summary="Iterative-deepening A* with pattern databases",
    entry="puzzlemill.puzzles.tiles.strategy:ida",
    splitter="puzzlemill.puzzles.tiles.parts:IdaSplitter",
    version="2",
    parameters={"heuristic": heuristic_parameter(PATTERNS.name, LINEAR_CONFLICT.name, MANHATTAN.name, MISPLACED.name)},
)


def _array_form(puzzle: Tiles) -> ArrayForm:
    homes = sorted(range(len(puzzle.goal)), key=puzzle.goal.__getitem__)
    return ArrayForm(fields={"goal": puzzle.goal, "home": homes}, state_of=tuple)


def _formats() -> Sequence[Format]:
    from puzzlemill.puzzles.tiles.formats import board_lines, grid, json_lists

    return grid.FORMAT, board_lines.FORMAT, json_lists.FORMAT


def _notations() -> Sequence[Notation]:
    from puzzlemill.puzzles.tiles.notations import NOTATIONS

    return NOTATIONS


def _scene(puzzle: Tiles) -> Scene:
    from puzzlemill.puzzles.tiles.pictures import scene

    return scene(puzzle)


def _maker() -> type[Maker[Tiles]]:
    from puzzlemill.puzzles.tiles.maker import TileMaker

    return TileMaker


def _check_goal(text: str) -> None:
    from puzzlemill.puzzles.tiles.formats.boards import parse_goal

    parse_goal(text)


def _build_table(size: str, progress: Callable[[float], None]) -> str:
    from puzzlemill.puzzles.tiles.pattern_layouts import BY_SIZE
    from puzzlemill.puzzles.tiles.patterns import load_patterns

    load_patterns(BY_SIZE[size], progress)
    return BY_SIZE[size].name


def _unused_tables() -> Sequence[str]:
    from puzzlemill.puzzles.tiles.pattern_layouts import unused_tables

    return unused_tables()


TILES = Family(
    name=Tiles.family,
    rules=Tiles,
    algorithms=_ALGORITHMS,
    heuristics=(LINEAR_CONFLICT, MANHATTAN, MISPLACED, PATTERNS),
    blind=MANHATTAN,
    ranking=FAR_TILES,
    array_form=_array_form,
    codec="puzzlemill.puzzles.tiles.codec:TileCodec",
    formats=_formats,
    options=(
        ReadingOption(
            name="goal",
            metavar="GOAL",
            help="Tiles: blank-last (default), blank-first, snail, a board, or in-file if each goal follows its start.",
            check=_check_goal,
        ),
    ),
    notations=_notations,
    solution_pattern=r"(?i)(?:(?:up|down|left|right|[UDLR])[0-9]*+[\s,;]*+)++|-1",
    scene=_scene,
    maker=_maker,
    obstacle_test="parity",
    explain=explain,
    build_table=_build_table,
    unused_tables=_unused_tables,
)
