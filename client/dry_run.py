"""What a submission would read and run, without storing anything."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from puzzlemill.models.queries.record import Record
from puzzlemill.reading import Source
from puzzlemill.scheduler.submitting.request import Plan


@dataclass(frozen=True, kw_only=True, eq=False)
class Recognised(Record):
    """One puzzle, as it was read."""

    source: str
    index: int
    name: str | None
    family: str
    format: str
    size: str
    goal: str
    runs: int
    warnings: list[str]


def recognise(sources: Iterable[Source], plan: Plan) -> Iterator[Recognised]:
    for source in sources:
        puzzle = source.puzzle
        yield Recognised(
            source=source.path,
            index=source.index,
            name=source.name,
            family=puzzle.family,
            format=source.format,
            size="{}x{}".format(*puzzle.size),
            goal=puzzle.goal_name,
            runs=plan.runs_for(puzzle.family),
            warnings=list(source.warnings),
        )
