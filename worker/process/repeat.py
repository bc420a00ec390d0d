"""Repeats a restart from its seed, to get moves that were too many to store."""

from contextlib import closing

from puzzlemill.core import registry
from puzzlemill.core.catalogue import Catalogue
from puzzlemill.core.errors import PuzzlemillError
from puzzlemill.core.puzzle.rules import Puzzle
from puzzlemill.core.solving.limits import Limits
from puzzlemill.core.solving.solver import Solver
from puzzlemill.core.system.resources import fair_share
from puzzlemill.models.queries.history import RunRecord
from puzzlemill.scheduler.running.run_spec import RunSpec


class NotRepeatableError(PuzzlemillError):
    """A run's moves were not stored, and its seed no longer gives them."""


def moves_of(record: RunRecord, puzzle: Puzzle) -> list[str] | None:
    """The run's moves in its source's terms; None if it has no solution."""
    if record.moves is not None or record.length is None:
        return record.moves
    from puzzlemill.worker.process.supervisor import Supervisor  # Every query would wait for this import.

    name, version = record.solver, record.solver_version
    lead = f"The {record.length:,} moves of run {record.run} were not stored"
    algorithm = registry.family(puzzle.family).algorithms.get(name)
    if algorithm is None or algorithm.version != version:
        raise NotRepeatableError(f"{lead}, and {name} has changed since; Puzzlemill {record.version} can repeat them")
    solver = Solver(name=name, params=record.params, spec=record.spec, version=version, randomised=True)
    run = RunSpec(
        id=0,
        attempt=1,
        puzzle_id=0,
        solver_id=0,
        solver=solver,
        seed=record.seed or 0,
        family=puzzle.family,
        content=puzzle.encode(),
        labels="",
    )
    with closing(Supervisor(Catalogue())) as supervisor:
        supervisor.begin([run], Limits(memory_bytes=fair_share(1)), target=None, seconds=0)
        while not (outcomes := supervisor.poll()):
            pass
    result = outcomes[0].result
    if result.moves is None or result.length != record.length:
        raise NotRepeatableError(f"{lead}, and repeating it did not give them: {result.error or result.status}")
    return puzzle.from_canonical(result.moves)
