"""Printing workers."""

from collections.abc import Sequence

from puzzlemill.cli.render.batch_list import local_time
from puzzlemill.cli.render.output import write_records
from puzzlemill.cli.render.terminal import note, print_table
from puzzlemill.core.units import count_text
from puzzlemill.models.queries.workers import Activity

_OWN_FIELDS = ("name", "host", "processor", "version", "slots", "queues", "plugins", "started_at")
_SHOWN_RUNS = 4


def print_workers(workers: Sequence[Activity], style: str) -> None:
    if style != "table":
        write_records(style, [*_OWN_FIELDS, "busy", "batches", "runs", "runs_per_second"], map(_record, workers))
    elif workers:
        headers = ["*Worker", "Version", "*Queues", "*Plug-ins", ">Busy", ">Runs/s", "*Running", "~Started"]
        print_table(headers, map(_row, workers))
    else:
        note("No worker is alive. Start one with: puzzlemill worker")


def _record(activity: Activity) -> dict[str, object]:
    return {field: getattr(activity.worker, field) for field in _OWN_FIELDS} | {
        "busy": len(activity.running),
        "batches": sorted({batch for batch, _ in activity.running}),
        "runs": [run for _, run in activity.running],
        "runs_per_second": activity.runs_per_second,
    }


def _row(activity: Activity) -> list[str]:
    worker, running = activity.worker, activity.running
    shown = [f"run {run} of batch {batch}" for batch, run in running[:_SHOWN_RUNS]]
    return [
        worker.name,
        worker.version,
        ", ".join(worker.queues) or "(local pool)",
        ", ".join(worker.plugins),
        f"{len(running)}/{worker.slots}",
        count_text(activity.runs_per_second),
        ", ".join(shown + ["…"] * (len(running) > _SHOWN_RUNS)),
        local_time(worker.started_at),
    ]
