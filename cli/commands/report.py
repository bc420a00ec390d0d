"""`puzzlemill report`."""

from pathlib import Path

import click
from puzzlemill.cli import options


@click.command()
@click.argument("batch")
@options.output_options
@click.option("--plots", "folder", metavar="FOLDER", help="Also save each plot as a file in this folder.")
@click.option(
    "--plot-format", "kinds", type=click.Choice(["png", "svg"]), multiple=True, help="Repeatable. Default: png."
)
@click.option("--scatter", nargs=2, metavar="A B", help="The scatter plot's solvers. Default: two that solved most.")
@options.plugin_option
@options.service_options
def report(
    batch: str,
    output: str | None,
    force: bool,
    folder: str | None,
    kinds: tuple[str, ...],
    scatter: tuple[str, str] | None,
    plugins: tuple[str, ...],
) -> None:
    """Write a BATCH's table, plots and replays as one HTML file that works offline."""
    import sys

    from puzzlemill.cli.render.output import deliver, write_files
    from puzzlemill.cli.render.terminal import note
    from puzzlemill.dashboard.plots import gallery_of
    from puzzlemill.dashboard.report import report_html
    from puzzlemill.worker.process.plugin_probe import catalogue_with

    from puzzlemill.core.units import plural

    if kinds and not folder:
        raise click.UsageError("--plot-format is for saved plots; name their folder with --plots")
    if not output and not folder and sys.stdout.isatty():
        raise click.UsageError("name the report's file, as in -o report.html")
    catalogue_with(plugins)  # A user's family can only be replayed if it is loaded.
    found = options.client().batch(batch)
    if found.status().state != "finished":
        note(f"Batch {found.id} has not finished; this is what it has so far.", "yellow")
    gallery = gallery_of(found.database, found.id, scatter or ())
    if output or not folder:
        deliver(report_html(found.database, found.id, gallery), output, force)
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
