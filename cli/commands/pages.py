"""`report` and `serve`."""

from pathlib import Path

import click
from puzzlemill.cli import options, values
from puzzlemill.cli.commands.files import output_options


@click.command()
@click.argument("batch")
@output_options
@click.option("--plots", "folder", metavar="FOLDER", help="Also save each plot as a file in this folder.")
@click.option(
    "--plot-format", "kinds", type=click.Choice(["png", "svg"]), multiple=True, help="Repeatable. Default: png."
)
@click.option("--scatter", nargs=2, metavar="A B", help="The scatter plot's solvers. Default: two that solved most.")
@options.service_options
def report(
    batch: str,
    output: str | None,
    force: bool,
    folder: str | None,
    kinds: tuple[str, ...],
    scatter: tuple[str, str] | None,
) -> None:
    """Write a BATCH's table, plots and replays as one HTML file that works offline."""
    import sys

    from puzzlemill.cli.files import deliver, write_files
    from puzzlemill.cli.terminal import note
    from puzzlemill.dashboard.plots import gallery_of
    from puzzlemill.dashboard.report import report_html
    from puzzlemill.models.queries.batches import find_batch, is_finished

    from puzzlemill.core.units import plural

    if kinds and not folder:
        raise click.UsageError("--plot-format is for saved plots; name their folder with --plots")
    if not output and not folder and sys.stdout.isatty():
        raise click.UsageError("name the report's file, as in -o report.html")
    database = options.database()
    found = find_batch(database, batch)
    if not is_finished(database, found):
        note(f"Batch {found} has not finished; this is what it has so far.", "yellow")
    gallery = gallery_of(database, found, scatter or ())
    if output or not folder:
        deliver(report_html(database, found, gallery), output, force)
    if folder:
        pictures = {
            Path(folder, f"{plot.name}.{kind}"): plot.render(kind)
            for plot in gallery.plots
            for kind in kinds or ["png"]
        }
        write_files(pictures, force)
        note(f"Saved {plural(len(gallery.plots), 'plot')} in {folder}." if pictures else "There is nothing to plot.")
        for omission in gallery.omissions:
            note(omission, "dim")


@click.command()
@click.option("--host", default="127.0.0.1", metavar="ADDRESS", help="Default: 127.0.0.1. Others need a token.")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8000, metavar="N", help="0 for any free one. Default: 8000."
)
@click.option("--token", envvar="PUZZLEMILL_TOKEN", help="Or PUZZLEMILL_TOKEN. What visitors must sign in with.")
@click.option("--allow-host", "names", multiple=True, metavar="NAME", help="A host name that visitors use; repeatable.")
@click.option(
    "--queue", type=values.queue, metavar="NAME", help="For the page's batches. Default: default; with no broker, web."
)
@options.jobs_option
@options.plugin_option
@options.service_options
def serve(
    host: str,
    port: int,
    token: str | None,
    names: tuple[str, ...],
    queue: str | None,
    jobs: int | None,
    plugins: tuple[str, ...],
) -> None:
    """Serve the web page: batches, workers, the history, and a form that solves puzzles."""
    from puzzlemill.cli.following import connect
    from puzzlemill.cli.terminal import note
    from puzzlemill.dashboard.web.access import Access
    from puzzlemill.dashboard.web.backend import Backend
    from puzzlemill.dashboard.web.server import serve

    access, settings = Access(address=host, token=token or None, names=names), options.settings()
    backend = Backend(
        options.database(),
        connect(settings.broker_url),
        queue=queue,
        slots=jobs,
        plugins=plugins,
        lease_seconds=settings.lease_seconds,
    )
    serve(backend, access, port, lambda url: note(f"Serving {backend.database} at {url} (Ctrl-C stops it)"))


COMMANDS = (report, serve)
