"""`puzzlemill report`."""

from pathlib import Path
from typing import Any

import click

from puzzlemill.cli import options
from puzzlemill.client.services import load_addons


@click.command()
@click.argument("batches", nargs=-1, required=True, metavar="BATCH...")
@options.output_options
@click.option("--plots", "folder", metavar="FOLDER", help="Also save each plot as a file in this folder.")
@click.option(
    "--plot-format", "kinds", type=click.Choice(["png", "svg", "pdf"]), multiple=True, help="Repeatable. Default: png."
)
@options.measure_option
@click.option("--compare", "pair", nargs=2, metavar="A B", help="Solvers to compare. Default: the best two.")
@click.option("--solver", "solvers", multiple=True, metavar="SPEC", help="Only this solver; repeatable.")
@click.option("--puzzle", "puzzles", multiple=True, metavar="NAME", help="Only this one, as in 'a.txt #3'; repeatable.")
@click.option(
    "--by", "parameters", multiple=True, metavar="PARAMETER", help="An axis of a sweep's plot; once or twice."
)
@options.plugin_option
@options.service_options
def report(
    batches: tuple[str, ...],
    output: str | None,
    force: bool,
    folder: str | None,
    kinds: tuple[str, ...],
    pair: tuple[str, str] | None,
    plugins: tuple[str, ...],
    **chosen: Any,
) -> None:
    """Write an HTML report on one BATCH or several.

    It has the solvers' figures, a comparison, plots and replays, and works offline.
    """
    import sys

    from puzzlemill.analysis.summary import Selection
    from puzzlemill.cli.render.output import deliver
    from puzzlemill.cli.render.terminal import note
    from puzzlemill.core.system.files import write_files
    from puzzlemill.core.units import plural
    from puzzlemill.dashboard.plots import gallery_of
    from puzzlemill.dashboard.report import report_html

    if kinds and not folder:
        raise click.UsageError("--plot-format is for saved plots; name their folder with --plots")
    if not output and not folder and sys.stdout.isatty():
        raise click.UsageError("name the report's file, as in -o report.html")
    load_addons(plugins=plugins)  # A user's family can only be replayed if it is loaded.
    client = options.client()
    found = {batch.id: batch for batch in map(client.batch, batches)}
    for batch in found.values():
        progress = batch.status()
        if progress.state != "finished":
            note(f"Batch {batch.id} has not finished; this is what it has so far.", "yellow")
        elif progress.stopped_by:
            cause = "ran out of budget" if progress.stopped_by == "budget" else "was cancelled"
            note(f"Batch {batch.id} {cause}, with {progress.completed:,} of {progress.runs:,} runs done.", "yellow")
    figures = client.figures(Selection(batches=tuple(found), pair=pair or (None, None), **chosen))
    gallery = gallery_of(figures)
    if output or not folder:
        deliver(report_html(client, figures.summary, gallery), output, force)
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
