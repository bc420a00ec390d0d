"""Options that several commands share."""

import os
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

import click
from puzzlemill.cli import values
from puzzlemill.scheduler.settings import Settings

from puzzlemill.core.result import Status
from puzzlemill.puzzles import FAMILIES

if TYPE_CHECKING:
    from puzzlemill.models.db.database import Database
    from puzzlemill.models.queries.filters import Filters

    from puzzlemill.reading import ReadOptions

Command = TypeVar("Command", bound=Callable[..., Any])
Options = dict[str, Any]
ID = click.IntRange(1, 2**62)
COUNT = click.IntRange(0, 2**62)


def together(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def _setting(name: str, **details: Any) -> Callable[[Command], Command]:
    """An option that may stand before or after the command's name."""

    def remember(context: click.Context, parameter: click.Parameter, value: object) -> None:
        if value is not None and value is not False:
            context.meta[f"puzzlemill.{parameter.name}"] = value

    return click.option(name, callback=remember, expose_value=False, **details)


debug_option = _setting("--debug", is_flag=True, help="Show the traceback of an error.")
service_options = together(
    _setting("--database", metavar="URL", help="Or PUZZLEMILL_DATABASE_URL. Default: SQLite in your data folder."),
    _setting("--broker", metavar="URL", help="Or PUZZLEMILL_BROKER_URL. Default: none; runs execute here."),
    _setting("--lease", metavar="TIME", help="Or PUZZLEMILL_LEASE_SECONDS. How long a claim outlives its worker: 30s."),
    debug_option,
)


def debugging(context: click.Context) -> bool:
    return "puzzlemill.debug" in context.meta


def settings() -> Settings:
    def setting(name: str, variable: str) -> str | None:
        return click.get_current_context().meta.get(f"puzzlemill.{name}", os.environ.get(variable)) or None

    try:
        lease = values.duration(setting("lease", "PUZZLEMILL_LEASE_SECONDS") or "30")
    except click.BadParameter as error:
        raise click.UsageError(f"--lease or PUZZLEMILL_LEASE_SECONDS: {error.message}") from None
    if lease < 1:
        raise click.UsageError("--lease or PUZZLEMILL_LEASE_SECONDS must be at least 1 s")
    return Settings(
        database_url=setting("database", "PUZZLEMILL_DATABASE_URL"),
        broker_url=setting("broker", "PUZZLEMILL_BROKER_URL"),
        lease_seconds=lease,
    )


def database() -> "Database":
    from puzzlemill.models.db.schema import open_database

    opened = open_database(settings().database_url)
    click.get_current_context().call_on_close(opened.close)
    return opened


format_option = click.option(
    "--format", "style", type=click.Choice(["table", "jsonl", "json", "csv"]), default="table", help="Default: table."
)
jobs_option = click.option(
    "--jobs", type=click.IntRange(1, 1024), metavar="N", help="Local processes. Default: the usable cores."
)

plugin_option = click.option(
    "--plugin",
    "plugins",
    multiple=True,
    type=click.Path(exists=True, dir_okay=False, resolve_path=True),
    help="A Python file with solvers of your own; repeatable.",
)
PRIORITY = click.IntRange(-(2**31), 2**31)

reading_options = together(
    click.option("--family", type=click.Choice(FAMILIES), help="Read files as this family only."),
    click.option("--input-format", metavar="NAME", help="Read files in this format only."),
    click.option("--size", type=values.board_size, metavar="RxC", help="The board's size, where a file has none."),
    click.option("--red", metavar="CAR", help="Rush Hour: the name of the red car."),
    click.option("--goal", metavar="GOAL", help="Tiles: blank-last (default), blank-first, snail, or a board."),
    click.option("--split", type=click.Choice(["any", "upright"]), help="Bloxorz: when a split button fires."),
)


def read_options(options: Options) -> "ReadOptions":
    from puzzlemill.reading import ReadOptions

    return ReadOptions(**{name: options[name] for name in ReadOptions.__annotations__})


def _filter(name: str, field: str, metavar: str | None, help: str, kind: Any = values.storable) -> Callable[[Any], Any]:
    return click.option(name, field, type=kind, metavar=metavar, multiple=True, help=help)


filter_options = together(
    _filter("--batch", "batches", "BATCH", "A batch id, or `last`. Filters may be repeated."),
    _filter("--family", "families", None, "Only this family.", click.Choice(FAMILIES)),
    _filter("--solver", "solvers", "SPEC", "A solver's name, with any parameters that must match."),
    _filter("--status", "statuses", None, "Only this status.", click.Choice([status.value for status in Status])),
    _filter("--source", "sources", "GLOB", "A pattern for the file's path, or for its end."),
    click.option("--since", type=values.moment, metavar="WHEN", help="Submitted since an age (2h, 7d) or a date."),
)


def filters(opened: "Database", options: Options) -> "Filters":
    from puzzlemill.models.queries.batches import find_batch
    from puzzlemill.models.queries.filters import Filters

    batches = tuple(find_batch(opened, batch) for batch in options["batches"])
    return Filters(
        batches=batches, **{key: options[key] for key in ("families", "solvers", "statuses", "sources", "since")}
    )
