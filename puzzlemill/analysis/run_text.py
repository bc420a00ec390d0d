"""Runs in words, for the terminal and the web page: one run, and tables of runs, batches, workers and bests."""

from collections.abc import Callable, Iterable, Sequence
from datetime import datetime

from puzzlemill.analysis.text_table import Aside, Badge, Filename, Number, Phrase, TextCell, TextTable, Word
from puzzlemill.core.solving.result import UNFINISHED, Status
from puzzlemill.core.units import bytes_text, count_text, plural, puzzle_label, seconds_text
from puzzlemill.models.queries.batches import Iteration, Progress
from puzzlemill.models.queries.best import Best
from puzzlemill.models.queries.history import RunRecord
from puzzlemill.models.queries.record import Record, timestamp
from puzzlemill.models.queries.workers import Activity

_SHOWN_MOVES = 60
_RUNS_A_WORKER = 4
_COUNTERS = ("expanded", "generated")
_STOPPED_BY = {
    "time": "its time limit",
    "memory": "its memory limit",
    "nodes": "its node limit",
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
    node_limit = plural(record.node_limit, "expansion") if record.node_limit else ""
    figures = {
        "Result": ", ".join(outcome),
        "Stopped by": _STOPPED_BY.get(record.stopped_by or ""),
        "Error": record.error,
        **{key.replace("_", " ").capitalize(): value for key, value in record.details.items() if key != "legal_moves"},
        "Solver": ", ".join(settings + ([] if record.seed is None else [f"seed {record.seed}"])),
        "States": ", ".join(f"{record[name]:,} {name}" for name in _COUNTERS if record[name] is not None),
        "Time": measured and f"{seconds_text(record.solve_seconds)} ({seconds_text(record.cpu_seconds)} of CPU)",
        "Time so far": record.status in UNFINISHED and not measured and seconds_text(record.solve_seconds),
        "Memory": bytes_text(record.peak_memory_bytes),
        "Limits": ", ".join(filter(None, [time_limit, bytes_text(record.memory_limit), node_limit])),
        "Worker": record.worker and f"{record.worker}, version {record.version}",
        "Earlier workers": ", ".join(name for name in record.workers if name != record.worker),
        "Attempts": "none: reused from an earlier run" if record.reused else record.attempts,
        "Submitted": timestamp(record.submitted_at),
        "Finished": record.finished_at and timestamp(record.finished_at),
    }
    return {heading: value for heading, value in figures.items() if value}


def run_table(found: Iterable[RunRecord], *, with_batch: bool = False) -> TextTable:
    records = list(found)
    return TextTable(
        [_run_row(record, with_batch, goal) for record, goal in zip(records, goal_cells(records), strict=True)]
    )


def _run_row(record: RunRecord, with_batch: bool, goal: TextCell) -> list[TextCell]:
    moves, cause = record.moves or [], record.stopped_by if record.status in (Status.SOLVED, Status.GAVE_UP) else None
    label = puzzle_label(record.source, record.index, record.name)
    effort = "" if record.expanded is None else f"{count_text(record.expanded)} expanded"
    return [
        Number("Run", record.run, link=("run", record.run or 0)),
        Number("Batch", record.batch if with_batch else None, link=("batch", record.batch or 0)),
        Filename("Puzzle", label, detail=_kind(record)),
        Phrase("Solver", record.spec),
        Number("Seed", record.seed),
        Badge("Status", record.status, detail=f"stopped by {cause}" if cause else ""),
        Number("Length", count_text(record.length)),
        Word("Proof", "optimal" if record.optimal else f"≥ {record.lower_bound}" if record.lower_bound else ""),
        Number("Time", "reused" if record.reused else seconds_text(record.solve_seconds), detail=effort),
        goal,
        Aside("Moves", " ".join(moves[:_SHOWN_MOVES]) + (" …" if len(moves) > _SHOWN_MOVES else "")),
    ]


def batch_table(batches: Sequence[Progress], moment_text: Callable[[datetime], str]) -> TextTable:
    rows = [
        [
            Number("Batch", batch.batch, link=("batch", batch.batch)),
            Phrase("Name", batch.name),
            Badge("State", batch.condition),
            Number("Runs done", f"{batch.completed:,}/{batch.runs:,}", share=batch.completed / (batch.runs or 1)),
            Phrase("Runs by status", batch.tally),
            Number("Puzzles", count_text(batch.puzzles)),
            Word("Submitted", moment_text(batch.submitted_at)),
        ]
        for batch in batches
    ]
    return TextTable(rows)


def worker_table(workers: Sequence[Activity], moment_text: Callable[[datetime], str]) -> TextTable:
    def row(activity: Activity) -> list[TextCell]:
        worker, running = activity.worker, activity.running
        runs = [f"run {run} of batch {batch}" for batch, run in running[:_RUNS_A_WORKER]]
        more = ["…"] * (len(running) > _RUNS_A_WORKER)
        return [
            Phrase("Worker", worker.name, detail=worker.processor),
            Word("Version", worker.version),
            Phrase("Queues", ", ".join(worker.queues) or "(local pool)"),
            Phrase("Plug-ins", ", ".join(worker.plugins)),
            Number("Busy", f"{len(running)}/{worker.slots}", share=len(running) / (worker.slots or 1)),
            Number("Runs/s", count_text(activity.runs_per_second)),
            Phrase("Running", ", ".join(runs + more), link=("batch", running[0][0]) if running else None),
            Word("Started", moment_text(worker.started_at)),
        ]

    return TextTable(list(map(row, workers)))


def running_table(found: Sequence[tuple[RunRecord, Iteration | None]], *, with_batch: bool = False) -> TextTable:
    """What runs have found so far. The notes say how far the split ones have come."""
    runs = [run for run, _ in found]
    rows = [
        [
            Number("Batch", run.batch if with_batch else None),
            Number("Running", run.run, link=("run", run.run or 0)),
            Filename("Puzzle", puzzle_label(run.source, run.index, run.name)),
            Number("Best so far", count_text(run.length)),
            Number("At least", count_text(run.lower_bound)),
            Number("Time", seconds_text(run.solve_seconds)),
            Phrase("Solver", run.spec),
            *([goal] if isinstance(goal, Phrase) else []),
        ]
        for run, goal in zip(runs, goal_cells(runs), strict=True)
    ]
    return TextTable(rows, [f"Run {run.run}: {iteration}" for run, iteration in found if iteration])


def best_table(found: Sequence[Best]) -> TextTable:
    return TextTable([[*_best_row(each), goal] for each, goal in zip(found, goal_cells(found), strict=True)])


def _best_row(best: Best) -> list[TextCell]:
    label = puzzle_label(best.source, best.index, best.name)
    return [
        Filename("Puzzle", label, link=("puzzle", best.puzzle_hash), detail=_kind(best)),
        Badge("Status", best.status),
        Number("Length", count_text(best.length)),
        Number("Bound", count_text(best.lower_bound or None)),
        Word("Proved", "yes" if best.proved else "no"),
        Phrase("Found by", best.solver),
        Number("Seed", best.seed),
        Number("Run", best.run, link=("run", best.run) if best.run else None),
    ]


def _kind(puzzle: Best | RunRecord) -> str:
    return f"{puzzle.family} {puzzle.size}, {_short(puzzle.goal)}"


def goal_cells(found: Sequence[Record]) -> list[TextCell]:
    """Goals that differ are never left out: one board has other answers for another goal, or in another metric."""
    if len({(each["family"], each["goal"]) for each in found}) > len({each["family"] for each in found}):
        return [Phrase("Goal", each["goal"]) for each in found]
    return [Aside("Goal", _short(each["goal"])) for each in found]


def _short(goal: str) -> str:
    return goal if len(goal) < 20 else "custom"
