"""`submit`, `solve` and `solvers`."""

from typing import TYPE_CHECKING, Any

import click

from cli import options, values
from cli.options import Options
from puzzlemill.puzzles import FAMILIES
from scheduler.plan import Plan, Terms
from scheduler.settings import DEFAULT_QUEUE

if TYPE_CHECKING:
    from models.database import Database
    from scheduler.broker import Broker

_run_options = options.together(
    click.argument("paths", nargs=-1, metavar="PATH..."),
    click.option(
        "--board", "boards", multiple=True, metavar="TEXT", help='A typed board, such as "1 2 3/4 5 6/7 0 8".'
    ),
    click.option(
        "--solver",
        "solvers",
        multiple=True,
        metavar="SPEC",
        help="NAME or NAME:KEY=VALUE,...; repeatable. Default: auto.",
    ),
    click.option(
        "--time-limit", type=values.duration, default="60s", metavar="TIME", help="For one run. Default: 60s."
    ),
    click.option("--memory-limit", type=values.memory_size, metavar="SIZE", help="For one run. Default: a fair share."),
    options.jobs_option,
    options.reading_options,
    options.format_option,
)


@click.command()
@_run_options
@click.option("--name", type=values.storable, metavar="TEXT", help="A name for the batch.")
@click.option("--rerun", is_flag=True, help="Solve again what an identical earlier run has answered.")
@click.option("--detach", is_flag=True, help="Print the batch id and return.")
@options.service_options
def submit(**given: Any) -> None:
    """Store a batch of puzzles, run it, and print the results.

    A PATH is a file, a folder, a glob, or - for standard input.
    """
    from cli.following import connect

    plan = _plan(given)
    _run(options.database(), connect(options.settings().broker_url), plan, given)


@click.command()
@_run_options
@options.debug_option
def solve(**given: Any) -> None:
    """Solve puzzles on this machine, storing nothing.

    A PATH is a file, a folder, a glob, or - for standard input.
    """
    from models.schema import scratch_database

    plan = _plan(given)
    _run(scratch_database(), None, plan, given)


def _plan(given: Options) -> Plan:
    from puzzlemill.solvers import resolve

    return Plan(solvers=[resolve(spec) for spec in given["solvers"] or ["auto"]])


def _run(database: "Database", broker: "Broker | None", plan: Plan, given: Options) -> None:
    from cli.following import hand_over
    from cli.intake import Intake
    from cli.terminal import errors
    from puzzlemill.solvers import built_in
    from scheduler.submit import submit

    terms = Terms(
        name=given.get("name"),
        queue=given.get("queue", DEFAULT_QUEUE),
        time_limit=given["time_limit"],
        memory_limit=given["memory_limit"],
        reuse=not (database.in_memory or given["rerun"]),
    )
    intake = Intake(given["paths"], given["boards"], options.read_options(given))
    with errors.status("Reading"):
        batch = submit(database, intake, plan, terms)
    whole = intake.close(plan)
    answered = batch is not None and hand_over(database, batch, broker, given, built_in())
    click.get_current_context().exit(0 if whole and answered else 1)


@click.command()
@click.option("--family", type=click.Choice(FAMILIES), help="Only the solvers of this family.")
@options.format_option
@options.debug_option
def solvers(family: str | None, style: str) -> None:
    """List the solvers and their parameters."""
    from cli.catalogue import print_solvers
    from puzzlemill.solvers import built_in

    print_solvers({name: known for name, known in built_in().items() if family in (None, name)}, style)


COMMANDS = (submit, solve, solvers)
