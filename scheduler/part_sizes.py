"""How long a part may take, and into how many pieces it cuts what is left.

Long parts cost the database least, but slots are idle while an iteration's last ones finish. So parts get shorter
toward the end of the iteration, and a small iteration is not spread over more slots than it can keep busy.
"""

import math

from puzzlemill.scheduler.splits import SplitRun

SHORTEST_SECONDS, LONGEST_SECONDS = 0.25, 8.0
_SECONDS_A_SLOT = 0.03
"""Parts are longer when more slots take turns at the run's lock."""
_PARTS_A_SLOT, _SPARE_PARTS = 1.5, 4
"""Parts are cut until there are this many, so that a slot which finishes one finds another."""
_TURNS_LEFT = 4
"""A part lasts no longer than lets each slot have this many more in the iteration."""
_LEAST_LEFT = 0.08
"""An iteration may outgrow the estimate, so at least this share is taken to be left."""


def part_size(run: SplitRun, slots: int) -> tuple[float, int]:
    """The seconds and the pieces for the part that is being claimed."""
    work, parts = _work_left(run), run.held + run.waiting
    worthwhile = work / max(SHORTEST_SECONDS, _SECONDS_A_SLOT * slots)
    wanted = min(_PARTS_A_SLOT * slots + _SPARE_PARTS, max(_SPARE_PARTS, worthwhile))
    pieces = 1 + math.ceil(max(0, wanted - parts) / (run.held + 1))
    is_awaited = parts <= min(wanted, slots)  # No part is in reserve, so slots may be waiting for this one's pieces.
    seconds = 0 if is_awaited else work / slots / _TURNS_LEFT
    return min(max(seconds, SHORTEST_SECONDS, _SECONDS_A_SLOT * run.held), LONGEST_SECONDS), pieces


def _work_left(run: SplitRun) -> float:
    """In seconds of one slot. Without an estimate, the run is taken to go on for half as long as it has."""
    if not (run.expected_nodes and run.generated):
        return run.cpu_seconds / 2
    nodes = max(run.expected_nodes - run.nodes, _LEAST_LEFT * run.nodes)
    return nodes * run.cpu_seconds / run.generated
