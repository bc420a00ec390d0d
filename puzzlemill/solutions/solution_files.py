"""Reading a solution file in any of its family's notations, and replaying it."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace

from puzzlemill.core.errors import InputError, WrongSolutionError
from puzzlemill.core.puzzle.formats import Refusal, Step
from puzzlemill.core.puzzle.rules import Puzzle, Verdict, verify
from puzzlemill.core.puzzle.text import Line, Text
from puzzlemill.core.safe_text import storable
from puzzlemill.reading.archives import texts_in
from puzzlemill.reading.detection import is_binary
from puzzlemill.reading.paths import open_seekable, unreadable
from puzzlemill.solutions.notation import notations_of

MAX_SOLUTION_BYTES = 32 * 2**20


@dataclass(frozen=True, kw_only=True)
class CheckedSolution:
    """How a solution file fared."""

    verdict: Verdict
    notation: str
    line: int | None = None
    """Of the first illegal move."""
    moves: tuple[str, ...] = ()
    """In our notation, as far as they are legal."""


@contextmanager
def open_text(path: str) -> Iterator[Text]:
    """A file or `-`; of a workbook with one sheet, that sheet. Raises `InputError`."""
    try:
        with open_seekable(path) as content:
            first = next(texts_in(content, storable(path)), None)
            yield first if isinstance(first, Text) and first.path == storable(path) else Text(content, storable(path))
    except OSError as error:
        raise unreadable(path, error) from None


def replay(puzzle: Puzzle, text: Text) -> CheckedSolution:
    """Check the solution that the text holds. Raises `InputError` if it holds none, or a damaged one."""
    try:
        if text.size > MAX_SOLUTION_BYTES:
            raise Refusal(None, f"the solution is over the limit of {MAX_SOLUTION_BYTES >> 20} MB")
        if is_binary(text):
            raise Refusal(None, "this is not text; save the solution as CSV or plain text")
        lines = list(text.lines())
        if (recorded := _recorded_steps(lines)) is not None:
            return _replay(puzzle, "record", recorded)
        readings = ((notation, notation.read(puzzle, lines)) for notation in notations_of(puzzle))
        return next(_replay(puzzle, notation.name, steps) for notation, steps in readings if steps is not None)
    except Refusal as refusal:
        raise InputError(text.path, refusal.line, refusal.cause) from None


def _replay(puzzle: Puzzle, notation: str, steps: Iterable[Step]) -> CheckedSolution:
    pending: Step | None = None
    made: list[str] = []

    def moves() -> Iterator[str]:
        nonlocal pending
        for pending in steps:
            made.extend(puzzle.single_moves([pending.move]))
            yield pending.move
        pending = None

    try:
        verdict = verify(puzzle, moves())
    except WrongSolutionError as error:
        made, pending = list(puzzle.single_moves(error.moves)), None
        verdict = replace(verify(puzzle, made), problem=str(error))
    if pending and verdict.problem:
        problem = verdict.problem.replace(f"({pending.move[:40]})", f"({pending.written[:40]})", 1)
        verdict = replace(verdict, problem=problem)
    line = pending.line if pending else None
    return CheckedSolution(verdict=verdict, notation=notation, line=line, moves=tuple(made[: verdict.length]))


def _recorded_steps(lines: list[Line]) -> list[Step] | None:
    """The moves of a run's record, as `--format json` and `jsonl` write it."""
    content = "\n".join(line.text for line in lines)
    if not content.lstrip("[ \t\n").startswith("{"):
        return None
    with suppress(ValueError, RecursionError):
        match json.loads(content):
            case {"moves": list(moves)} | [{"moves": list(moves)}]:
                return [Step(str(move), str(move), lines[0].number) for move in moves]
    raise Refusal(None, 'a solution in JSON must be one record with a list of "moves"')
