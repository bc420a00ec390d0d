"""`puzzlemill db`."""

from datetime import datetime

import click
from puzzlemill.cli import options
from puzzlemill.client import options as parsers


@click.group()
@options.service_options
def db() -> None:
    """Upgrade or prune the database."""


@db.command()
@options.service_options
def upgrade() -> None:
    """Bring the schema up to this program's version. Stop older workers first."""
    from puzzlemill.cli.render.terminal import note
    from puzzlemill.models.db.schema import REVISION, open_database

    database = open_database(options.settings().database_url, upgrade=True)
    database.close()
    note(f"The database {database} is at schema {REVISION}.")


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
    """Delete what interrupted submissions left, and any finished batches that you name."""
    from puzzlemill.cli.render.terminal import note
    from puzzlemill.scheduler.prune import choose_batches, delete_batches

    from puzzlemill.core.units import plural

    client = options.client()
    chosen = choose_batches(client.database, [client.batch(batch).id for batch in batches], older_than)
    described = f"{plural(sum(chosen.values()), 'run')} of {plural(len(chosen), 'batch')}"
    if dry_run:
        note(f"This would delete {described}.")
        return
    if chosen and not yes and not click.confirm(f"Delete {described} for good?", err=True):
        raise click.Abort
    drafts = delete_batches(client.database, list(chosen))
    note(f"Deleted {described}, and {plural(drafts, 'interrupted submission')}.")
