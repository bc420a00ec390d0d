"""What the Rush Hour family offers."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from puzzlemill.core.errors import UsageError
from puzzlemill.core.puzzle.family import ArrayForm, Family, ReadingOption
from puzzlemill.core.puzzle.formats import Format, Notation
from puzzlemill.core.puzzle.maker import Maker
from puzzlemill.core.puzzle.scene import Scene
from puzzlemill.core.solving.algorithms import common_algorithms
from puzzlemill.core.solving.solver import Algorithm, Parameter
from puzzlemill.core.solving.space import Heuristic, Space
from puzzlemill.core.solving.tracker import Tracker, loaded_once
from puzzlemill.puzzles.rushhour.rules import METRICS, SLIDES, RushHour


def require_slides(puzzle: RushHour) -> None:
    if puzzle.metric != SLIDES:
        raise UsageError("plan counts only slides; with --metric steps, use auto, bfs, astar, bnb or ida")


@loaded_once
def _blocking() -> Callable[[RushHour], Space]:
    from puzzlemill.puzzles.rushhour.kernel import prepare

    return prepare


@loaded_once
def _chains() -> Callable[[RushHour], Space]:
    from puzzlemill.puzzles.rushhour.chains import guided

    return guided


@loaded_once
def _patterns() -> Callable[[RushHour, Tracker], Space]:
    from puzzlemill.puzzles.rushhour.patterns import guided

    return guided


BLOCKING = Heuristic(
    name="blocking",
    summary="The red car's move, and one for each car in its way",
    admissible=True,
    prepare=lambda board, _: _blocking()(board),
)
CHAINS = Heuristic(
    name="chains",
    summary="Also the cars that those must move, and so on",
    admissible=True,
    prepare=lambda board, _: _chains()(board),
)
PATTERNS = Heuristic(
    name="patterns",
    summary="Also the exact distance on the board with only some of the cars",
    admissible=True,
    prepare=lambda board, tracker: _patterns()(board, tracker),  # noqa: PLW0108 - it must not load yet
)


_ALGORITHMS = common_algorithms(BLOCKING.name, CHAINS.name, PATTERNS.name)
_ALGORITHMS["auto"] = replace(
    _ALGORITHMS["auto"],
    entry="puzzlemill.puzzles.rushhour.strategy:auto",
    splitter="puzzlemill.puzzles.rushhour.parts:RushHourSplitter",
    version="3",
)
_ALGORITHMS["shorten"] = Algorithm(
    summary="A random solution shortened by deleting moves",
    entry="puzzlemill.puzzles.rushhour.shorten:shorten",
    randomised=True,
)
_ALGORITHMS["plan"] = Algorithm(
    summary="A constraint model with a few moves for each car, solved by CP-SAT",
    entry="puzzlemill.puzzles.rushhour.strategy:plan",
    check=require_slides,
    optimal="when it says so",
    version="3",
    parameters={
        "moves": Parameter(2, "the most moves for each car in the first solution", low=1, high=100),
        "prove": Parameter(True, "go on to a proof, or to a shorter solution"),
    },
)


def _array_form(puzzle: RushHour) -> ArrayForm:
    """The arrays go by a car's mark in a state, so they begin with a 0 for the empty cell."""
    fields = {
        "exit_row": puzzle.exit_cell[0],
        "exit_col": puzzle.exit_cell[1],
        "steps": puzzle.metric != SLIDES,
        "length": [0, *(car.length for car in puzzle.cars)],
        "horizontal": [0, *(car.horizontal for car in puzzle.cars)],
    }
    return ArrayForm(fields=fields, state_of=bytes)


def _formats() -> Sequence[Format]:
    """A board is written in the first that can hold it."""
    from puzzlemill.puzzles.rushhour.formats import (
        board_lines,
        car_objects,
        car_table,
        exit_grid,
        jams,
        letter_grid,
        picture,
    )

    return (
        board_lines.FORMAT,
        car_table.COURSE,
        car_table.COURSE_XY,
        car_objects.FORMAT,
        jams.FORMAT,
        letter_grid.FORMAT,
        exit_grid.FORMAT,
        picture.FORMAT,
    )


def _notations() -> Sequence[Notation]:
    from puzzlemill.puzzles.rushhour.notations import NOTATIONS

    return NOTATIONS


def _scene(puzzle: RushHour) -> Scene:
    from puzzlemill.puzzles.rushhour.pictures import scene

    return scene(puzzle)


def _maker() -> type[Maker[RushHour]]:
    from puzzlemill.puzzles.rushhour.maker import BoardMaker

    return BoardMaker


RUSH_HOUR = Family(
    name=RushHour.family,
    rules=RushHour,
    algorithms=_ALGORITHMS,
    heuristics=(BLOCKING, CHAINS, PATTERNS),
    blind=BLOCKING,
    ranking=BLOCKING,
    array_form=_array_form,
    codec="puzzlemill.puzzles.rushhour.codec:LotCodec",
    formats=_formats,
    options=(
        ReadingOption(name="red", metavar="CAR", help="Rush Hour: the name of the red car."),
        ReadingOption(
            name="metric",
            choices=METRICS,
            help="Rush Hour: whether a move is a slide of any distance (the default), or a step of one cell.",
            is_rule=True,
        ),
    ),
    notations=_notations,
    # A `car,move` table, or moves such as `A+2` or `AR2`.
    solution_pattern=(
        r"(?is)(?:[^\n]*+\n){0,5}?\W*+(?:car\W++move|move\W++car)\b.*"
        r"|(?:[a-z]\w*+(?:[+-]|[,;] ?[+-]?)\d++[\s,;]*+)++"
        r"|(?:[a-z]{1,2}[ ,;]?(?:up|down|left|right|[udlr])[ ,;]?\d++[\s,;]*+)++"
    ),
    scene=_scene,
    maker=_maker,
)
