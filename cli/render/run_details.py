"""Printing one run in full."""

from puzzlemill.cli.render.output import write_records
from puzzlemill.cli.render.run_table import label_of
from puzzlemill.cli.render.terminal import note, say
from puzzlemill.models.queries.history import RunRecord
from puzzlemill.models.queries.record import timestamp

from puzzlemill.core.rules import Puzzle
from puzzlemill.core.safe_text import printable
from puzzlemill.core.units import bytes_text, count_text, plural, puzzle_label, seconds_text
from puzzlemill.reading import Source
from puzzlemill.solutions.explanation import explain

_STEPS_A_LINE = 6


def print_record(record: RunRecord, puzzle: Puzzle | None, style: str, with_explanation: bool) -> None:
    """`puzzle` is None if its family isn't loaded."""
    extra = {"explanation": explain(puzzle) if puzzle else _not_loaded(record)} if with_explanation else {}
    if style != "table":
        fields = record.as_dict() | extra
        write_records(style, list(fields), [fields])
        return
    print_run(record, puzzle)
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
    figures = {key: value for key, value in _figures(record).items() if value}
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


def _figures(record: RunRecord) -> dict[str, object]:
    outcome = [record.status]
    if record.length is not None:
        outcome = [
            f"solved in {plural(record.length, 'move')}",
            "optimal" if record.optimal else "not proved optimal",
        ]
    if record.lower_bound and not record.optimal:
        outcome.append(f"at least {record.lower_bound} are needed")
    settings = [record.solver, *(f"{key}={value}" for key, value in record.params.items())]
    measured = record.solve_seconds is not None
    return {
        "Result": ", ".join(outcome),
        "Error": record.error,
        **{key.replace("_", " ").capitalize(): value for key, value in record.details.items()},
        "Solver": ", ".join(settings + ([] if record.seed is None else [f"seed {record.seed}"])),
        "States": measured and f"{count_text(record.expanded)} expanded, {count_text(record.generated)} generated",
        "Time": measured and f"{seconds_text(record.solve_seconds)} ({seconds_text(record.cpu_seconds)} of CPU)",
        "Memory": bytes_text(record.peak_memory_bytes),
        "Worker": record.worker and f"{record.worker}, version {record.version}",
        "Attempts": "none: reused from an earlier run" if record.reused else record.attempts,
        "Submitted": timestamp(record.submitted_at),
        "Finished": record.finished_at and timestamp(record.finished_at),
    }
