"""Printing runs: a list of them, their summary, the best of each puzzle, and one in full."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from puzzlemill.analysis.run_text import best_table, run_figures, run_table
from puzzlemill.analysis.text_table import Badge, Filename, Number, Phrase, TextTable, Word
from puzzlemill.cli.options import TABLE_ROWS
from puzzlemill.cli.render.output import print_records, write_listing, write_records
from puzzlemill.cli.render.terminal import LONGEST_TABLE, note, print_table, say
from puzzlemill.client.batch import Batch
from puzzlemill.client.connection import Client
from puzzlemill.client.records import Progress, RunRecord, SolverTally, Spread
from puzzlemill.client.run import StoredRun
from puzzlemill.core.puzzle.rules import Puzzle
from puzzlemill.core.registry import explain
from puzzlemill.core.safe_text import printable
from puzzlemill.core.solving.result import Improvement, is_dated_by_cpu
from puzzlemill.core.units import count_text, puzzle_label, seconds_text
from puzzlemill.reading import Source

_MOST_RUNS = 200
_SHOWN_RESTARTS = 30
_MOST_REMARKS = 10


def print_history(client: Client, filters: Mapping[str, Any], sort: str, limit: int | None, style: str) -> None:
    if style != "table":
        write_listing(style, client.history(sort=sort, limit=limit, **filters))
        return
    most = TABLE_ROWS if limit is None else min(limit or LONGEST_TABLE, LONGEST_TABLE)
    found = list(client.history(sort=sort, limit=most + 1, **filters))
    if not found:
        note("No run matches.")
    elif len(found) > most and limit not in (None, most):
        _print_summary(client.solver_totals(**filters))
    else:
        print_table(run_table(found[:most], with_batch=True))
        if len(found) > most:
            note("There are more; raise --limit to see them.", "dim")


def print_batch(batch: Batch, progress: Progress, style: str) -> None:
    """The results of a batch, then on standard error why runs failed."""
    if style != "table":
        write_listing(style, batch.runs())
    elif progress.puzzles <= LONGEST_TABLE and (spread := batch.spreads()):
        if progress.runs <= _SHOWN_RESTARTS:
            print_table(run_table(batch.runs(sort="source")))
            say("")
        _print_spreads(spread, with_runs=batch.is_kept)
    elif progress.runs <= _MOST_RUNS:
        print_table(run_table(batch.runs(sort="source")))
    else:
        _print_summary(batch.solver_totals())
    _print_remarks(batch)


def _print_summary(totals: Iterable[SolverTally]) -> None:
    rows = [
        [
            Word("Family", row.family),
            Phrase("Solver", row.spec),
            Badge("Status", row.status),
            Number("Runs", count_text(row.runs)),
            Number("Optimal", count_text(row.optimal)),
            Number("Mean length", count_text(row.mean_length)),
            Number("Total time", seconds_text(row.seconds)),
        ]
        for row in totals
    ]
    print_table(TextTable(rows, ["This is a summary; --format jsonl, json or csv gives every run."]))


def _print_spreads(found: Sequence[Spread], *, with_runs: bool) -> None:
    rows = [
        [
            Filename("Puzzle", puzzle_label(each.source, each.index, each.name)),
            Phrase("Solver", each.spec),
            Number("Solved", f"{each.solved:,}/{each.runs:,}"),
            Number("Best", count_text(each.best)),
            Number("Median", count_text(each.median)),
            Number("Worst", count_text(each.worst)),
            Number("At best", f"{each.share_at_best:.1%}" if each.solved else ""),
            Number("Best seed", each.best_seed),
            Number("Run", each.best_run if with_runs else None),
        ]
        for each in found
    ]
    print_table(TextTable(rows))


def label_of(record: RunRecord) -> str:
    return puzzle_label(record.source, record.index, record.name)


def _print_remarks(batch: Batch) -> None:
    """What a solver says alike on many puzzles is said once, so that one broken entrant doesn't hide the others."""
    puzzles: dict[str, dict[str, None]] = {}
    for status in ("error", "unsolvable"):
        for record in batch.runs(status=status, limit=_MOST_RUNS):
            if remark := f"{record.spec}: {record.error}" if record.error else record.details.get("note"):
                puzzles.setdefault(str(remark), {})[label_of(record)] = None
    for remark, (first, *others) in list(puzzles.items())[:_MOST_REMARKS]:
        for line in _hanging(f"{printable(first)}{' and others' if others else ''}: ", remark, 2):
            note(line, "yellow")
    if len(puzzles) > _MOST_REMARKS:
        note("More runs have such notes; --format jsonl gives them all.", "dim")


def _hanging(lead: str, text: str, indent: int) -> list[str]:
    """The lines of a text such as a traceback. The later ones are indented, so that none can pass for ours."""
    first, *others = text.rstrip("\n").split("\n")
    return [lead + first, *(" " * indent + line for line in others)]


def print_best(client: Client, filters: Mapping[str, Any], most: int | None, style: str) -> None:
    shown = min(most or LONGEST_TABLE, LONGEST_TABLE)
    found = client.best(limit=shown + 1 if style == "table" else most, **filters)
    print_records(style, found.fields, found, best_table, empty="No run matches.", most=shown)


_STEPS_A_LINE = 6
_SHOWN_IMPROVEMENTS = 20


def print_record(run: StoredRun, style: str, with_explanation: bool) -> None:
    record, puzzle, improvements, warnings = run.record, run.puzzle, run.improvements(), run.warnings()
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
        _print_improvements(improvements, is_dated_by_cpu(improvements, record.clock))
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
    for key, value in figures.items():
        say("\n".join(_hanging(f"{printable(key):{width}}  ", str(value), width + 2)))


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


def _print_improvements(improvements: list[Improvement], on_cpu: bool) -> None:
    say("")
    rows = [
        [
            Number("CPU time" if on_cpu else "After", seconds_text(point.date(on_cpu))),
            Number("Length", count_text(point.length)),
            Number("At least", count_text(point.lower_bound)),
        ]
        for point in improvements[-_SHOWN_IMPROVEMENTS:]
    ]
    print_table(TextTable(rows))
    if len(improvements) > len(rows):
        note(f"The last {len(rows)} of {len(improvements)} improvements; --format json has them all.", "dim")
