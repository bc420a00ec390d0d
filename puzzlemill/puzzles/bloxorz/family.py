"""What the Bloxorz family offers."""

from collections.abc import Callable, Sequence

from puzzlemill.core.puzzle.family import Family, ReadingOption
from puzzlemill.core.puzzle.formats import Format, Notation
from puzzlemill.core.puzzle.maker import Maker
from puzzlemill.core.puzzle.scene import Scene
from puzzlemill.core.solving.algorithms import common_algorithms
from puzzlemill.core.solving.space import Heuristic, Space
from puzzlemill.core.solving.tracker import Tracker, loaded_once
from puzzlemill.puzzles.bloxorz.rules import Bloxorz

_CELL = r"[\[(]\s*+-?\d++\s*+,\s*+-?\d++\s*+[\])]"


@loaded_once
def _prepare() -> Callable[[Bloxorz, Tracker, bool], Space]:
    from puzzlemill.puzzles.bloxorz.kernel import prepare

    return prepare


RELAXED = Heuristic(
    name="relaxed",
    summary="The exact distance if every bridge were present and only the split buttons worked",
    admissible=True,
    prepare=lambda stage, tracker: _prepare()(stage, tracker, True),
)
ZERO = Heuristic(
    name="zero",
    summary="No estimate",
    admissible=True,
    prepare=lambda stage, tracker: _prepare()(stage, tracker, False),
)


def _formats() -> Sequence[Format]:
    from puzzlemill.puzzles.bloxorz.formats import judge, picture, terrain, testcase

    return testcase.FORMAT, terrain.FORMAT, judge.FORMAT, picture.FORMAT


def _notations() -> Sequence[Notation]:
    from puzzlemill.puzzles.bloxorz.notations import NOTATIONS

    return NOTATIONS


def _scene(puzzle: Bloxorz) -> Scene:
    from puzzlemill.puzzles.bloxorz.pictures import scene

    return scene(puzzle)


def _maker() -> type[Maker[Bloxorz]]:
    from puzzlemill.puzzles.bloxorz.maker import StageMaker

    return StageMaker


BLOXORZ = Family(
    name=Bloxorz.family,
    rules=Bloxorz,
    algorithms=common_algorithms(RELAXED.name),
    heuristics=(RELAXED,),
    blind=ZERO,
    ranking=RELAXED,
    formats=_formats,
    options=(ReadingOption(name="split", choices=("any", "upright"), help="Bloxorz: when a split button fires."),),
    notations=_notations,
    # Moves such as `U 1L`, or the path form.
    solution_pattern=rf"(?:[12]?[UDLR][0-9]*+[\s,;]*+)++|\[?\s*+(?:\[\s*+{_CELL}\s*+,\s*+{_CELL}\s*+\][\s,]*+)++\]?",
    scene=_scene,
    maker=_maker,
)
