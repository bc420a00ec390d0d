"""Options that several commands share. Their values are checked by the client's own parsers."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NoReturn, Protocol, TypeVar

import click

from puzzlemill.client import options as parsers
from puzzlemill.client.services import Settings
from puzzlemill.core import registry
from puzzlemill.core.errors import UsageError
from puzzlemill.core.solving.limits import CLOCKS
from puzzlemill.core.solving.result import Status, StoppedBy
from puzzlemill.core.units import parse_size

if TYPE_CHECKING:
    from puzzlemill.client.connection import Client

Command = TypeVar("Command", bound=Callable[..., Any])


class Decorator(Protocol):
    def __call__(self, command: Command, /) -> Command: ...


NOTATIONS = ("moves", "course-csv", "path")
TABLE_ROWS = 50


def parsed(parse: parsers.Parser[Any]) -> Callable[[str], Any]:
    """A parser as a click type, so that its error names the option."""

    def value(text: str) -> Any:
        try:
            return parse(text)
        except UsageError as error:
            raise click.BadParameter(str(error)) from None

    return value


ID = parsed(parsers.whole(1))
COUNT = parsed(parsers.whole(0))


def together(*options: Callable[[Any], Any]) -> Decorator:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def request_option(flag: str, metavar: str, help: str) -> Decorator:
    """An option that takes one value for the `Request`. Its default is the request's own."""
    parse = parsers.REQUEST_OPTIONS[flag.removeprefix("--").replace("-", "_")]
    return click.option(flag, type=parsed(parse), metavar=metavar, help=help)


def _setting(name: str, **details: Any) -> Decorator:
    """An option that may stand before or after the command's name."""

    def remember(context: click.Context, parameter: click.Parameter, value: object) -> None:
        if value is not None and value is not False:
            context.meta[f"puzzlemill.{parameter.name}"] = value

    return click.option(name, callback=remember, expose_value=False, **details)


debug_option = _setting("--debug", is_flag=True, help="Show the traceback of an error.")
service_options = together(
    _setting("--cluster", metavar="FILE", help="Or PUZZLEMILL_CLUSTER. From `cluster start`, in place of both URLs."),
    _setting("--database", metavar="URL", help="Or PUZZLEMILL_DATABASE_URL. Default: SQLite in your data folder."),
    _setting("--broker", metavar="URL", help="Or PUZZLEMILL_BROKER_URL. Default: none; runs execute here."),
    _setting("--lease", metavar="TIME", help="Or PUZZLEMILL_LEASE_SECONDS. How long a claim outlives its worker: 30s."),
    debug_option,
)


def debugging(context: click.Context) -> bool:
    return "puzzlemill.debug" in context.meta


def settings() -> Settings:
    given = click.get_current_context().meta
    return Settings.find(*(given.get(f"puzzlemill.{name}") for name in ("database", "broker", "lease", "cluster")))


def client() -> "Client":
    """The client of the command's settings. It is closed when the command ends."""
    from puzzlemill.client.connection import Client

    return click.get_current_context().with_resource(Client.open(settings()))


def finish(success: bool) -> NoReturn:
    """End the command with the exit code 0 or 1."""
    click.get_current_context().exit(0 if success else 1)


def _format_option(*tables: str) -> Decorator:
    """Markdown and LaTeX reach a command as the style `table`; `print_table` asks `markup` how to write it."""

    def style(context: click.Context, _: click.Parameter, chosen: str) -> str:
        context.meta["puzzlemill.markup"] = chosen if chosen in tables else None
        return "table" if chosen in tables else chosen

    styles = click.Choice(["table", "jsonl", "json", "csv", *tables])
    return click.option("--format", "style", type=styles, default="table", callback=style, help="Default: table.")


def markup() -> str | None:
    """`markdown` or `latex`, if the command's `--format` is one of them."""
    context = click.get_current_context(silent=True)
    return context.meta.get("puzzlemill.markup") if context else None


format_option = _format_option("markdown", "latex")
record_format_option = _format_option()
"""For a command that prints no table."""
jobs_option = click.option(
    "--jobs", type=parsed(parsers.jobs), metavar="N", help="Local processes. Default: the usable cores."
)


def _addon(flag: str, name: str, metavar: str, help: str) -> Decorator:
    kind = parsed(parsers.ADDON_PARSERS[name])
    return click.option(flag, name, multiple=True, type=kind, metavar=metavar, help=f"{help}; repeatable.")


plugin_option = _addon("--plugin", "plugins", "[NAME=]FILE", "A Python file of solvers, heuristics or families")
entrant_options = together(
    _addon("--plugins-from", "plugins_from", "FOLDER|ZIP", "A class: each folder, zip or file in it is a solver"),
    click.option("--trust-entrants", is_flag=True, default=None, help="Run those without a sandbox."),
)
addon_options = together(
    plugin_option, entrant_options, _addon("--program", "programs", "NAME='COMMAND'", "A solver in any language")
)
force_option = click.option("--force", is_flag=True, help="Replace files that hold something else.")
output_options = together(
    click.option("-o", "--output", metavar="FILE", help="Write to this file. Default: standard output."), force_option
)
FAMILIES = "|".join(registry.family_names())

reading_options = together(
    click.option("--family", metavar=FAMILIES, help="Read files as this family only."),
    click.option("--input-format", metavar="NAME", help="Read files in this format only."),
    click.option("--size", type=parsed(parse_size), metavar="RxC", help="The board's size, where a file has none."),
    *(
        click.option(
            f"--{each.name}",
            type=click.Choice(each.choices) if each.choices else None,
            metavar=each.metavar,
            help=each.help,
        )
        for each in registry.reading_options()
    ),
)

board_option = click.option(
    "--board", "boards", multiple=True, metavar="TEXT", help='A typed board, such as "1 2 3/4 5 6/7 0 8".'
)
run_options = together(
    click.argument("paths", nargs=-1, metavar="PATH..."),
    click.option("--experiment", metavar="FILE", help="A TOML file of these options; those given here override it."),
    board_option,
    click.option(
        "--solver",
        "solvers",
        multiple=True,
        metavar="SPEC",
        help="NAME, NAME:KEY=VALUE, or a sweep such as cut:divider=2,5,attempts=10..50..10; repeatable. Default: auto.",
    ),
    request_option("--time-limit", "TIME", "For one run. Default: 60s."),
    request_option("--memory-limit", "SIZE", "For one run. Default: a fair share."),
    request_option("--node-limit", "N|luby:N", "The most expansions of one run; or N times Luby's sequence."),
    request_option("--clock", "|".join(CLOCKS), "What --time-limit counts. Default: wall."),
    request_option("--slots", "N|all", "How many slots one run of auto or ida may use. Default: 1."),
    addon_options,
    request_option("--restarts", "N", "Runs of each randomised solver."),
    request_option("--seed", "S", "The first restart's seed. Default: 0."),
    request_option("--repeat", "N", "Every run N times, never reused."),
    request_option("--target", "L", "Stop a puzzle's restarts at a solution this short."),
    request_option("--budget", "TIME", "Stop the batch after this long."),
    jobs_option,
    reading_options,
    format_option,
)
"""What `submit` and `solve` share."""


def _filter(name: str, metavar: str, help: str, kind: Any = None) -> Decorator:
    return click.option(name, type=kind, metavar=metavar, multiple=True, help=help)


filter_options = together(
    _filter("--batch", "BATCH", "A batch's id or name, or `last`. Filters may be repeated."),
    _filter("--family", FAMILIES, "Only this family."),
    _filter("--solver", "SPEC", "A solver's name, with any parameters that must match."),
    _filter("--status", "STATUS", f"One of {', '.join(Status)}.", parsed(parsers.one_of(list(Status)))),
    _filter("--stopped-by", "CAUSE", f"One of {', '.join(StoppedBy)}.", parsed(parsers.one_of(list(StoppedBy)))),
    _filter("--source", "GLOB", "A pattern for the file's path, or for its end."),
    click.option("--search", metavar="TEXT", help="Part of a file's, puzzle's or batch's name, in any case."),
    click.option(
        "--since", type=parsed(parsers.moment), metavar="WHEN", help="Submitted since an age (2h, 7d) or a date."
    ),
)
puzzle_limit_option = click.option(
    "--limit", type=COUNT, metavar="N", help="Puzzles to list; 0 for all. Default: 50 in a table, else all."
)


def row_limit(limit: int | None, style: str) -> int | None:
    """What `--limit` means; None is all."""
    return TABLE_ROWS if limit is None and style == "table" else limit or None


measure_option = click.option(
    "--measure",
    type=click.Choice(["time", "cpu", "expanded", "length"]),
    help="What to judge by. Default: length where the solutions differ in it, or else time.",
)
