"""The report: one HTML file that needs nothing else."""

from base64 import b64encode
from hashlib import sha256
from typing import NamedTuple

import numpy as np
from jinja2 import Environment, PackageLoader

from puzzlemill import drawing
from puzzlemill.analysis.comparison_text import comparison_table
from puzzlemill.analysis.stats_text import stats_table
from puzzlemill.analysis.summary import Selection, Summary
from puzzlemill.analysis.text_table import Number, TextTable
from puzzlemill.client.batch import Batch
from puzzlemill.client.connection import Client
from puzzlemill.client.records import Progress, RunRecord
from puzzlemill.client.results import BatchResults, Table
from puzzlemill.core.units import seconds_text
from puzzlemill.dashboard import markup
from puzzlemill.dashboard.plots import MEDIA_TYPES, Gallery

_MOST_PUZZLES = 1000
_MOST_REPLAYS = 12
LONGEST_REPLAY = 10_000
_REPLAY_BYTES = 1_500_000


class EmbeddedReplay(NamedTuple):
    record: RunRecord
    optimal: bool
    player: str
    """HTML."""


class ReportSection(NamedTuple):
    """One batch of a report."""

    progress: Progress
    reused: int
    table: Table
    replays: list[EmbeddedReplay]


def report_html(client: Client, summary: Summary, gallery: Gallery) -> str:
    batches, style, script = summary.selection.batches, markup.stylesheet(), markup.script()
    template = markup.equip(Environment(loader=PackageLoader("puzzlemill.dashboard"))).get_template("report.html")
    return template.render(
        batches=[_section(client.batch(batch), summary.selection) for batch in batches],
        summary=summary,
        cautions=client.cautions(batch=batches),
        **summary_tables(summary),
        gallery=gallery,
        pictures={plot.name: _data_url(plot.render("svg")) for plot in gallery.plots},
        style=style,
        script=script,
        policy=f"default-src 'none'; img-src data:; style-src {_hash(style)}; script-src {_hash(script)}",
    )


def summary_tables(summary: Summary) -> dict[str, TextTable | None]:
    """The `solvers` as `stats` gives them, with their total times, and the `distributions` of the comparison."""
    solvers = stats_table(summary.stats) if summary.stats else None
    if solvers:
        totals = np.bincount(summary.runs["series"], np.nan_to_num(summary.runs["solve_seconds"]), len(summary.stats))
        cells = (Number("Total time", seconds_text(total or None)) for total in totals)
        solvers = TextTable([[*row, cell] for row, cell in zip(solvers.rows, cells, strict=True)], solvers.notes)
    return {"solvers": solvers, "distributions": comparison_table(summary.comparison) if summary.comparison else None}


def replays_of(results: BatchResults, table: Table, most: int) -> list[EmbeddedReplay]:
    """The best solutions of the table's first puzzles, as far as they fit."""
    replays, room = [], _REPLAY_BYTES
    for record, puzzle, optimal in results.best_solutions(table, most, LONGEST_REPLAY):
        player = drawing.player_html(puzzle, record.moves or [])
        if (size := len(player.encode())) <= room:
            room -= size
            replays.append(EmbeddedReplay(record, optimal, player))
    return replays


def _section(batch: Batch, selection: Selection) -> ReportSection:
    """The batches share the room for puzzles and replays."""
    results, sections = batch.results(), len(selection.batches)
    table = results.table(max(1, _MOST_PUZZLES // sections), solvers=selection.solvers)
    replays = replays_of(results, table, _MOST_REPLAYS // sections)
    return ReportSection(batch.status(), results.reused_runs(), table, replays)


def _data_url(svg: bytes) -> str:
    return f"data:{MEDIA_TYPES['svg']};base64,{b64encode(svg).decode()}"


def _hash(text: str) -> str:
    return f"'sha256-{b64encode(sha256(text.encode()).digest()).decode()}'"
