"""Reading a solution file in any of its family's notations, and replaying it."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace

from puzzlemill.core.errors import InputError, WrongSolutionError
from puzzlemill.core.puzzle.formats import Refusal, Step
from puzzlemill.core.puzzle.rules import Puzzle, Verdict, verify
from puzzlemill.core.puzzle.text import Line, Text
from puzzlemill.core.safe_text import storable
from puzzlemill.reading.archives import texts_in
from puzzlemill.reading.detection import is_binary
from puzzlemill.reading.lines import is_decoration, quoted
from puzzlemill.reading.paths import open_seekable, unreadable
from puzzlemill.solutions.notation import OUR_NOTATION, notations_of

MAX_SOLUTION_BYTES = 32 * 2**20
CLAIM = "no-solution"
"""The notation of a file which says that its puzzle has no solution."""
_CLAIM = re.compile(
    r"""[\s"'(\[]*+(?:(?:solution|moves|steps|length|path|result|answer|output|status) *[:=] *)?"""
    r"(?:(?:the |this )?(?:puzzle|board|stage|level) (?:is |has )?|there is )?"
    r"(?:[-\u2212\u2013]1|none|no[ _-](?:solutions?|path)(?: (?:found|exists|possible))?|(?:un|in|not )solvable"
    r"""|impossible|can(?:not|'t) be solved)[\s"')\].!,;]*+""",
    re.IGNORECASE,
)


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
            if isinstance(first, InputError) and first.path == storable(path):
                raise first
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
        return _recorded(puzzle, lines) or _written(puzzle, lines)
    except Refusal as refusal:
        raise InputError(text.path, refusal.line, refusal.cause) from None


def holds_moves(puzzle: Puzzle, line: Line) -> bool:
    """Whether the line, taken alone, is moves of the puzzle or says that there are none."""
    with suppress(Refusal, WrongSolutionError):
        return bool(_CLAIM.fullmatch(line.text) or next(iter(_steps(puzzle, [line])[1]), None))
    return False


def _written(puzzle: Puzzle, lines: list[Line]) -> CheckedSolution:
    """The replay of the moves, or else the claim that there are none."""
    claims = {line.number: line.text for line in lines if _CLAIM.fullmatch(line.text)}
    checked = _replay(puzzle, *_steps(puzzle, [line for line in lines if line.number not in claims]))
    has_moves = checked.moves or checked.line or checked.notation != OUR_NOTATION
    for number, claim in claims.items():
        if has_moves:
            raise Refusal(number, f"{quoted(claim)} says that there is no solution, but there are moves")
        return _claim(puzzle, number)
    first = next((line for line in lines if not is_decoration(line.text)), None)
    if first and not (has_moves or checked.verdict):
        raise Refusal(first.number, "there are no moves in a notation that is known; see docs/formats.md")
    return checked


def _steps(puzzle: Puzzle, lines: Sequence[Line]) -> tuple[str, Iterable[Step]]:
    """The name of the first notation that takes the lines, and their steps."""
    readings = ((notation.name, notation.read(puzzle, lines)) for notation in notations_of(puzzle))
    return next((name, steps) for name, steps in readings if steps is not None)


def _claim(puzzle: Puzzle, line: int) -> CheckedSolution:
    verdict = Verdict(length=0, state=puzzle.start, problem="it says that there is no solution")
    return CheckedSolution(verdict=verdict, notation=CLAIM, line=line)


def _replay(puzzle: Puzzle, notation: str, steps: Iterable[Step]) -> CheckedSolution:
    pending: Step | None = None
    made: list[str] = []

    def moves() -> Iterator[str]:
        nonlocal pending
        for pending in steps:
            if pending.fault:
                return
            made.extend(puzzle.single_moves([pending.move]))
            yield pending.move
        pending = None

    try:
        verdict = verify(puzzle, moves())
    except WrongSolutionError as error:
        made, pending = list(puzzle.single_moves(error.moves)), None
        verdict = replace(verify(puzzle, made), problem=str(error))
    if pending and pending.fault:
        problem = f"move {verdict.length + 1} ({pending.written[:40]}) is illegal: {pending.fault}"
        verdict = replace(verdict, problem=problem)
    elif pending and verdict.problem:
        problem = verdict.problem.replace(f"({pending.move[:40]})", f"({pending.written[:40]})", 1)
        verdict = replace(verdict, problem=problem)
    line = pending.line if pending else None
    return CheckedSolution(verdict=verdict, notation=notation, line=line, moves=tuple(made[: verdict.length]))


def _recorded(puzzle: Puzzle, lines: list[Line]) -> CheckedSolution | None:
    """The replay of a run's record, as `--format json` and `jsonl` write it."""
    content = "\n".join(line.text for line in lines)
    if not content.lstrip("[ \t\n").startswith("{"):
        return None
    with suppress(ValueError, RecursionError):
        match json.loads(content):
            case {"moves": list(moves)} | [{"moves": list(moves)}]:
                return _replay(puzzle, "record", (Step(str(move), str(move), lines[0].number) for move in moves))
            case {"status": "unsolvable"} | [{"status": "unsolvable"}]:
                return _claim(puzzle, lines[0].number)
    raise Refusal(None, 'a solution in JSON must be one record with a list of "moves"')
