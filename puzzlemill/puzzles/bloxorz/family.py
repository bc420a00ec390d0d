"""What the Bloxorz family offers."""

from collections.abc import Callable, Sequence

from puzzlemill.core.puzzle.family import ArrayForm, Family, ReadingOption
from puzzlemill.core.puzzle.formats import Format, Notation
from puzzlemill.core.puzzle.maker import Maker
from puzzlemill.core.puzzle.scene import Scene
from puzzlemill.core.solving.algorithms import common_algorithms
from puzzlemill.core.solving.space import Heuristic, Space
from puzzlemill.core.solving.tracker import Tracker, loaded_once
from puzzlemill.puzzles.bloxorz.rules import GOAL, VOID, Bloxorz, Cell, Position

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


def _array_form(stage: Bloxorz) -> ArrayForm:
    """Cells count from the stage's top left. A state is the cubes' rows and columns, then a 1 for each bridge there."""
    (rows, cols), bridges = stage.extent, sorted(stage.bridges)

    def shifted(cell: Cell) -> Cell:
        return cell[0] - rows.start, cell[1] - cols.start

    def numbers_of(state: Position) -> list[int]:
        present = [stage.tile_at(state, cell) != VOID for cell in bridges]
        return [*shifted(state.first), *shifted(state.second), *present]

    def state_of(numbers: list[int]) -> Position:
        flipped = (cell for cell, present in zip(bridges, numbers[4:], strict=True) if present != (cell in stage.tiles))
        return Position((rows[numbers[0]], cols[numbers[1]]), (rows[numbers[2]], cols[numbers[3]]), frozenset(flipped))

    goal_row, goal_col = next(shifted(cell) for cell, tile in stage.tiles.items() if tile == GOAL)
    fields = {
        "goal_row": goal_row,
        "goal_col": goal_col,
        "tiles": [[stage.tiles.get((row, col), VOID) for col in cols] for row in rows],
        "bridge_row": [row - rows.start for row, _ in bridges],
        "bridge_col": [col - cols.start for _, col in bridges],
    }
    return ArrayForm(fields=fields, numbers_of=numbers_of, state_of=state_of)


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
    array_form=_array_form,
    codec="puzzlemill.puzzles.bloxorz.codec:StageCodec",
    formats=_formats,
    options=(ReadingOption(name="split", choices=("any", "upright"), help="Bloxorz: when a split button fires."),),
    notations=_notations,
    # Moves such as `U 1L`, or the path form.
    solution_pattern=rf"(?:[12]?[UDLR][0-9]*+[\s,;]*+)++|\[?\s*+(?:\[\s*+{_CELL}\s*+,\s*+{_CELL}\s*+\][\s,]*+)++\]?",
    scene=_scene,
    maker=_maker,
)
