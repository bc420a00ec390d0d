"""The heuristics for Rush Hour. Each loads its kernel when it is first used."""

from collections.abc import Callable

from puzzlemill.core.solving.space import Heuristic, Space
from puzzlemill.core.solving.tracker import Tracker, loaded_once
from puzzlemill.puzzles.rushhour.rules import RushHour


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
