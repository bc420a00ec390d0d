"""The report: one HTML file that needs nothing else."""

from base64 import b64encode
from hashlib import sha256
from typing import NamedTuple

import numpy as np
from jinja2 import Environment, PackageLoader

from puzzlemill.analysis.comparison_text import comparison_table
from puzzlemill.analysis.stats_text import stats_table
from puzzlemill.analysis.summary import Summary
from puzzlemill.analysis.text_table import Number, TextTable
from puzzlemill.core.units import seconds_text
from puzzlemill.dashboard import markup
from puzzlemill.dashboard.batch_table import EmbeddedReplay, Table, replays_of, table_of
from puzzlemill.dashboard.plots import MEDIA_TYPES, Gallery
from puzzlemill.models.db.database import Database
from puzzlemill.models.queries.batches import Progress, progress_of
from puzzlemill.models.queries.result_table import reused_runs

_MOST_PUZZLES = 1000
_MOST_REPLAYS = 12


class ReportSection(NamedTuple):
    """One batch of a report."""

    progress: Progress
    reused: int
    table: Table
    replays: list[EmbeddedReplay]


def report_html(database: Database, summary: Summary, gallery: Gallery) -> str:
    batches, style, script = summary.selection.batches, markup.stylesheet(), markup.script()
    template = markup.equip(Environment(loader=PackageLoader("puzzlemill.dashboard"))).get_template("report.html")
    return template.render(
        batches=[_part(database, batch, len(batches)) for batch in batches],
        summary=summary,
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


def _part(database: Database, batch: int, parts: int) -> ReportSection:
    """The batches share the room for puzzles and replays."""
    table = table_of(database, batch, max(1, _MOST_PUZZLES // parts))
    replays = replays_of(database, table, _MOST_REPLAYS // parts)
    return ReportSection(progress_of(database, batch), reused_runs(database, batch), table, replays)


def _data_url(svg: bytes) -> str:
    return f"data:{MEDIA_TYPES['svg']};base64,{b64encode(svg).decode()}"


def _hash(text: str) -> str:
    return f"'sha256-{b64encode(sha256(text.encode()).digest()).decode()}'"
