"""`puzzlemill db`."""

from datetime import datetime

import click

from puzzlemill.cli import options
from puzzlemill.client import options as parsers
from puzzlemill.client.services import upgrade_database


@click.group()
@options.service_options
def db() -> None:
    """Upgrade or prune the database, or copy another into it."""


@db.command()
@options.service_options
def upgrade() -> None:
    """Bring the schema up to this program's version.

    Stop older workers first.
    """
    from puzzlemill.cli.render.terminal import note

    location, schema = upgrade_database(options.settings())
    note(f"The database {location} is at schema {schema}.")


@db.command()
@click.argument("source")
@options.plugin_option
@options.format_option
@options.service_options
def copy(source: str, plugins: tuple[str, ...], style: str) -> None:
    """Add another database's finished batches to this one.

    SOURCE is a URL, a SQLite file or a cluster file, and is not changed. Every solution is replayed, and no batch is
    added twice.
    """
    from puzzlemill.cli.render.copies import print_merged
    from puzzlemill.cli.render.terminal import counting, note

    try:
        with counting("Copying runs") as show:
            merged = options.client().copy_from(source, plugins=plugins, progress=show)
    except KeyboardInterrupt:
        note("Interrupted. The batches that were copied whole stay, and the same command copies the rest.")
        raise
    print_merged(merged, style)
    options.finish(all(batch.outcome != "refused" for batch in merged))


@db.command()
@click.option("--batch", "batches", multiple=True, metavar="BATCH", help="Delete this batch; repeatable.")
@click.option(
    "--older-than",
    type=options.parsed(parsers.moment),
    metavar="WHEN",
    help="Delete batches older than an age (90d) or a date.",
)
@click.option("--dry-run", is_flag=True, help="Only say what would be deleted.")
@click.option("--yes", is_flag=True, help="Don't ask.")
@options.service_options
def prune(batches: tuple[str, ...], older_than: datetime | None, dry_run: bool, yes: bool) -> None:
    """Delete finished batches, and what interruptions left.

    Without an option, no batch is deleted. A name means the newest batch of that name.
    """
    from puzzlemill.cli.render.terminal import note
    from puzzlemill.core.units import plural

    client = options.client()
    chosen = client.prunable(batches, older_than)
    described = f"{plural(sum(chosen.values()), 'run')} of {plural(len(chosen), 'batch')}"
    if batches:
        described += f" ({', '.join(map(str, sorted(chosen)))})"
    if dry_run:
        note(f"This would delete {described}.")
        return
    if chosen and not yes and not click.confirm(f"Delete {described} for good?", err=True):
        raise click.Abort
    drafts = client.prune(chosen)
    note(f"Deleted {described}, and {plural(drafts, 'interrupted submission')}.")
