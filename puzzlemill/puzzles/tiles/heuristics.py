"""What the tile kernel adds up for each heuristic: a cost for each tile, and one for each linear conflict."""

from typing import NamedTuple

from puzzlemill.puzzles.tiles.rules import Tiles


class Costs(NamedTuple):
    """A tile that is `distance` cells from its goal costs `scale * distance ** power`, rounded."""

    scale: int = 1
    power: float = 1
    conflict: int = 0
    """What each linear conflict adds."""


MISPLACED_COSTS = Costs(power=0)
MANHATTAN_COSTS = Costs()
CONFLICT_COSTS = Costs(conflict=2)


def beam_costs(board: Tiles) -> Costs:
    """Far tiles weigh more than their distance, or the beam leaves stragglers that are dear to fetch at the end."""
    return Costs(scale=8, power=1.2, conflict=22) if len(board.tiles) <= 25 else Costs(scale=8, power=1.35, conflict=28)
