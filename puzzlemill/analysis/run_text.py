"""Runs in words, for the terminal and the web page: one run's figures, running runs, and each puzzle's best."""

from collections.abc import Sequence

from puzzlemill.analysis.text_table import Aside, Badge, Filename, Number, Phrase, TextCell, TextTable, Word
from puzzlemill.core.solving.result import UNFINISHED
from puzzlemill.core.units import bytes_text, count_text, plural, puzzle_label, seconds_text
from puzzlemill.models.queries.batches import Iteration
from puzzlemill.models.queries.best import Best
from puzzlemill.models.queries.history import RunRecord
from puzzlemill.models.queries.record import timestamp

_STOPPED_BY = {
    "time": "its time limit",
    "memory": "its memory limit",
    "cancel": "a cancel",
    "budget": "the batch's budget",
    "target": "another run that reached the target",
}


def run_figures(record: RunRecord) -> dict[str, object]:
    """By their headings; those that the run lacks are left out."""
    outcome = [record.status]
    if record.length is not None:
        outcome = [
            f"solved in {plural(record.length, 'move')}",
            "optimal" if record.optimal else "not proved optimal",
        ]
    if record.length is not None and record.status in UNFINISHED:
        outcome = [record.status, f"{plural(record.length, 'move')} so far"]
    if record.lower_bound and not record.optimal:
        outcome.append(f"at least {record.lower_bound} are needed")
    settings = [record.solver, *(f"{key}={value}" for key, value in record.params.items())]
    measured = record.cpu_seconds is not None
    time_limit = seconds_text(record.time_limit) + (" of CPU" if record.clock == "cpu" else "")
    figures = {
        "Result": ", ".join(outcome),
        "Stopped by": _STOPPED_BY.get(record.stopped_by or ""),
        "Error": record.error,
        **{key.replace("_", " ").capitalize(): value for key, value in record.details.items()},
        "Solver": ", ".join(settings + ([] if record.seed is None else [f"seed {record.seed}"])),
        "States": measured and f"{count_text(record.expanded)} expanded, {count_text(record.generated)} generated",
        "Time": measured and f"{seconds_text(record.solve_seconds)} ({seconds_text(record.cpu_seconds)} of CPU)",
        "Memory": bytes_text(record.peak_memory_bytes),
        "Limits": ", ".join(filter(None, [time_limit, bytes_text(record.memory_limit)])),
        "Worker": record.worker and f"{record.worker}, version {record.version}",
        "Earlier workers": ", ".join(name for name in record.workers if name != record.worker),
        "Attempts": "none: reused from an earlier run" if record.reused else record.attempts,
        "Submitted": timestamp(record.submitted_at),
        "Finished": record.finished_at and timestamp(record.finished_at),
    }
    return {heading: value for heading, value in figures.items() if value}


def running_table(found: Sequence[tuple[RunRecord, Iteration | None]]) -> TextTable:
    """What runs have found so far. The notes say how far the split ones have come."""
    rows = [
        [
            Number("Batch", run.batch),
            Number("Running", run.run, link=("run", run.run or 0)),
            Filename("Puzzle", puzzle_label(run.source, run.index, run.name)),
            Phrase("Solver", run.spec),
            Number("Best so far", count_text(run.length)),
            Number("At least", count_text(run.lower_bound)),
        ]
        for run, _ in found
    ]
    return TextTable(rows, [f"Run {run.run}: {iteration}" for run, iteration in found if iteration])


def best_table(found: Sequence[Best]) -> TextTable:
    """Where goals differ, they are never left out: one board may be unsolvable for one goal and solved for another."""
    goals_differ = len({(each.family, each.goal) for each in found}) > len({each.family for each in found})
    return TextTable(
        [[*_best_row(each), Phrase("Goal", each.goal) if goals_differ else goal_cell(each.goal)] for each in found]
    )


def _best_row(best: Best) -> list[TextCell]:
    label, kind = puzzle_label(best.source, best.index, best.name), f"{best.family} {best.size}"
    return [
        Filename("Puzzle", label, link=("puzzle", best.puzzle_hash), detail=f"{kind}, {goal_cell(best.goal).text}"),
        Badge("Status", best.status),
        Number("Length", count_text(best.length)),
        Number("Bound", count_text(best.lower_bound or None)),
        Word("Proved", "yes" if best.proved else "no"),
        Phrase("Found by", best.solver),
        Number("Seed", best.seed),
        Number("Run", best.run, link=("run", best.run) if best.run else None),
    ]


def goal_cell(goal: str) -> TextCell:
    return Aside("Goal", goal if len(goal) < 20 else "custom")
