"""Getting back the moves of a long restart, which were not stored, from its seed."""

import math

from puzzlemill.models.queries.history import Record
from puzzlemill.scheduler.run_spec import RunSpec
from puzzlemill.worker.process.supervisor import Supervisor

from puzzlemill.core.errors import PuzzlemillError
from puzzlemill.core.memory import fair_share
from puzzlemill.core.rules import Puzzle
from puzzlemill.core.solver import Solver, built_in


class NotRepeatableError(PuzzlemillError):
    """A run's moves were not stored, and its seed no longer gives them."""


def moves_of(record: Record, puzzle: Puzzle) -> list[str] | None:
    """The run's moves in its source's terms; None if it has no solution."""
    if record["moves"] is not None or record["length"] is None:
        return record["moves"]
    name, version = record["solver"], record["solver_version"]
    lead = f"The {record['length']:,} moves of run {record['run']} were not stored"
    algorithm = built_in()[puzzle.family].get(name)
    if algorithm is None or algorithm.version != version:
        raise NotRepeatableError(
            f"{lead}, and {name} has changed since; Puzzlemill {record['version']} can repeat them"
        )
    solver = Solver(name=name, params=record["params"], spec=record["spec"], version=version, randomised=True)
    run = RunSpec(0, 1, 0, 0, solver, record["seed"] or 0, puzzle.family, puzzle.encode(), "")
    supervisor = Supervisor(())
    try:
        supervisor.begin([run], time_limit=math.inf, memory_limit=fair_share(1), target=None, seconds=0)
        while not (outcomes := supervisor.poll()):
            pass
    finally:
        supervisor.kill()
    result = outcomes[0].result
    if result.moves is None or result.length != record["length"]:
        raise NotRepeatableError(f"{lead}, and repeating it did not give them: {result.error or result.status}")
    return puzzle.from_canonical(result.moves)
