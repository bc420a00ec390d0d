"""How long a part may take, and into how many pieces it cuts what is left.

Long parts cost the database least, but slots are idle while an iteration's last ones finish. So parts get shorter
toward the end of the iteration, and a small iteration is not spread over more slots than it can keep busy.
"""

import math

from puzzlemill.scheduler.splits import SplitRun

SHORTEST_SECONDS, LONGEST_SECONDS = 0.25, 8.0
_SECONDS_A_SLOT = 0.02
"""Parts are longer when more slots take turns at the run's lock."""
_PARTS_A_SLOT = 1.5
"""Parts are cut until there are this many, so that a slot which finishes one finds another."""
_LEAST_LEFT = 0.08
"""An iteration may outgrow the estimate, so at least this share is taken to be left."""


def part_size(run: SplitRun, slots: int) -> tuple[float, int]:
    """The seconds and the pieces for the part that is being claimed."""
    work, parts = _work_left(run), run.held + run.waiting
    shortest = max(SHORTEST_SECONDS, _SECONDS_A_SLOT * slots)
    wanted = min(_PARTS_A_SLOT * slots, work / shortest)
    pieces = 1 + math.ceil(max(0, wanted - parts) / (run.held + 1))
    if 2 * parts <= min(wanted, 2 * slots - 1):  # Slots are waiting for this part's pieces.
        return SHORTEST_SECONDS, pieces
    return min(max(shortest, work / slots / 2), LONGEST_SECONDS), pieces


def _work_left(run: SplitRun) -> float:
    """In seconds of one slot. Without an estimate, the run is taken to go on for half as long as it has."""
    if not (run.expected_nodes and run.generated):
        return run.cpu_seconds / 2
    nodes = max(run.expected_nodes - run.nodes, _LEAST_LEFT * run.nodes)
    return nodes * run.cpu_seconds / run.generated
