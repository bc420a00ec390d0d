"""Printing batches and workers."""

from collections.abc import Sequence
from datetime import datetime
from functools import partial

from puzzlemill.analysis.run_text import batch_table, running_table, worker_table
from puzzlemill.cli.render.output import print_records
from puzzlemill.cli.render.terminal import note, print_table
from puzzlemill.client.connection import Client
from puzzlemill.client.records import Activity, Progress

_SHOWN_RUNS = 10
_OWN_FIELDS = ("name", "host", "processor", "version", "slots", "queues", "plugins", "started_at")


def print_batches(client: Client, batches: Sequence[Progress], style: str) -> None:
    print_records(style, Progress.field_names(), batches, partial(batch_table, moment_text=_local_time), most=None)
    if style == "table":
        running = [batch.batch for batch in batches if batch.state == "running"]
        print_table(running_table(client.running(running, _SHOWN_RUNS), with_batch=True))
        note(f"Database: {client.location}" if batches else f"There is no batch yet in {client.location}.", "dim")


def _local_time(moment: datetime) -> str:
    return f"{moment.astimezone():%Y-%m-%d %H:%M}"


def print_workers(workers: Sequence[Activity], style: str) -> None:
    fields = [*_OWN_FIELDS, "busy", "batches", "runs", "runs_per_second"]
    empty = "No worker is alive. Start one with: puzzlemill worker"
    table = partial(worker_table, moment_text=_local_time)
    print_records(style, fields, workers, table, empty=empty, as_dict=_worker_record)


def _worker_record(activity: Activity) -> dict[str, object]:
    return {field: getattr(activity.worker, field) for field in _OWN_FIELDS} | {
        "busy": len(activity.running),
        "batches": sorted({batch for batch, _ in activity.running}),
        "runs": [run for _, run in activity.running],
        "runs_per_second": activity.runs_per_second,
    }
