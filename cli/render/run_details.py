"""Printing one run in full."""

from puzzlemill.analysis.run_text import run_figures
from puzzlemill.analysis.text_table import Number, TextTable
from puzzlemill.cli.render.output import write_records
from puzzlemill.cli.render.run_table import label_of
from puzzlemill.cli.render.terminal import note, print_table, say
from puzzlemill.core.puzzle.rules import Puzzle
from puzzlemill.core.safe_text import printable
from puzzlemill.core.solving.result import Improvement
from puzzlemill.core.units import count_text, puzzle_label, seconds_text
from puzzlemill.models.db.database import Database
from puzzlemill.models.queries.history import RunRecord, improvements_of, warnings_of
from puzzlemill.reading import Source
from puzzlemill.solutions.explanation import explain

_STEPS_A_LINE = 6
_SHOWN_IMPROVEMENTS = 20


def print_record(
    record: RunRecord, puzzle: Puzzle | None, style: str, with_explanation: bool, database: Database
) -> None:
    """`puzzle` is None if its family isn't loaded."""
    run = record.run or 0
    improvements, warnings = improvements_of(database, [run])[run], warnings_of(database, run)
    extra = {"explanation": explain(puzzle) if puzzle else _not_loaded(record)} if with_explanation else {}
    if style != "table":
        fields = record.as_dict() | extra | {"improvements": [each._asdict() for each in improvements]}
        fields["warnings"] = warnings
        write_records(style, list(fields), [fields])
        return
    print_run(record, puzzle)
    for warning in warnings:
        say(printable(f"Warning: {warning}"))
    if len(improvements) > 1:
        _print_improvements(improvements)
    for text in extra.values():
        say("\n" + text)


def _not_loaded(record: RunRecord) -> str:
    return f"The board can be shown once the file of the family {record.family} is named with --plugin."


def title_of(record: RunRecord) -> str:
    return f"{label_of(record)}, solved by {record.spec} in run {record.run}"


def print_run(record: RunRecord, puzzle: Puzzle | None) -> None:
    say(printable(f"Run {record.run} of batch {record.batch}: {label_of(record)}"))
    say(f"{record.family}, {record.size}, goal {record.goal}\n")
    say((puzzle.sketch(puzzle.start) if puzzle else _not_loaded(record)) + "\n")
    if record.moves:
        _print_steps(record.moves)
    figures = run_figures(record)
    width = max(map(len, figures))
    say("\n".join(printable(f"{key:{width}}  {value}") for key, value in figures.items()))


def explained(sources: list[Source], style: str) -> list[Source]:
    """Print why each puzzle can or can't be solved, and pass them on. Beside records, this goes to standard error."""
    for source in sources:
        label, puzzle = printable(puzzle_label(source.path, source.index, source.name)), source.puzzle
        for line in f"{label}\n\n{puzzle.sketch(puzzle.start)}\n\n{explain(puzzle)}\n".split("\n"):
            (say if style == "table" else note)(line)
    return sources


def _print_steps(moves: list[str]) -> None:
    digits, width = len(str(len(moves))), max(map(len, moves))
    steps = [printable(f"{number:{digits}}. {move:{width}}") for number, move in enumerate(moves, 1)]
    for first in range(0, len(steps), _STEPS_A_LINE):
        say("   ".join(steps[first : first + _STEPS_A_LINE]).rstrip())
    say("")


def _print_improvements(improvements: list[Improvement]) -> None:
    say("")
    rows = [
        [
            Number("After", seconds_text(seconds)),
            Number("Length", count_text(length)),
            Number("At least", count_text(bound)),
        ]
        for seconds, length, bound in improvements[-_SHOWN_IMPROVEMENTS:]
    ]
    print_table(TextTable(rows))
    if len(improvements) > len(rows):
        note(f"The last {len(rows)} of {len(improvements)} improvements; --format json has them all.", "dim")
