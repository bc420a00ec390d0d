"""The report: one HTML file that needs nothing else."""

from base64 import b64encode
from hashlib import sha256

from jinja2 import Environment, PackageLoader
from puzzlemill.dashboard import markup
from puzzlemill.dashboard.batch_table import replays_of, table_of
from puzzlemill.dashboard.plots import MEDIA_TYPES, Gallery
from puzzlemill.models.db.database import Database
from puzzlemill.models.queries.batches import progress_of
from puzzlemill.models.queries.result_table import reused_runs

_MOST_PUZZLES = 1000
_MOST_REPLAYS = 12


def report_html(database: Database, batch: int, gallery: Gallery) -> str:
    table, style, script = table_of(database, batch, _MOST_PUZZLES), markup.stylesheet(), markup.script()
    template = markup.equip(Environment(loader=PackageLoader("puzzlemill.dashboard"))).get_template("report.html")
    return template.render(
        progress=progress_of(database, batch),
        reused=reused_runs(database, batch),
        table=table,
        gallery=gallery,
        pictures={plot.name: _data_url(plot.render("svg")) for plot in gallery.plots},
        replays=replays_of(database, table, _MOST_REPLAYS),
        style=style,
        script=script,
        policy=f"default-src 'none'; img-src data:; style-src {_hash(style)}; script-src {_hash(script)}",
    )


def _data_url(svg: bytes) -> str:
    return f"data:{MEDIA_TYPES['svg']};base64,{b64encode(svg).decode()}"


def _hash(text: str) -> str:
    return f"'sha256-{b64encode(sha256(text.encode()).digest()).decode()}'"
