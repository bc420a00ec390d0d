"""Starting and listing workers."""

import click
from puzzlemill.cli import options, values
from puzzlemill.scheduler.settings import DEFAULT_QUEUE


@click.command()
@click.option(
    "--concurrency", type=click.IntRange(1, 1024), metavar="N", help="Runs at once. Default: the usable cores."
)
@click.option("--autoscale", type=values.slot_range, metavar="MAX,MIN", help="Grow and shrink with the work, instead.")
@click.option(
    "--queue", "queues", type=values.queues, multiple=True, metavar="NAME", help="Repeatable. Default: default."
)
@options.plugin_option
@click.option("--log-format", type=click.Choice(["text", "json"]), default="text", help="Default: text.")
@options.service_options
def worker(
    concurrency: int | None,
    autoscale: tuple[int, int] | None,
    queues: tuple[list[str], ...],
    plugins: tuple[str, ...],
    log_format: str,
) -> None:
    """Run a Celery worker until it is told to stop."""
    from puzzlemill.worker.celery.service import run_worker
    from puzzlemill.worker.local_pool import usable_cores
    from puzzlemill.worker.process.plugin_probe import catalogue_with

    if autoscale and concurrency:
        raise click.UsageError("give --concurrency or --autoscale, not both")
    most, fewest = autoscale or (concurrency or usable_cores(), None)
    code = run_worker(
        options.settings(),
        slots=most,
        fewest_slots=fewest,
        queues=sorted({name for names in queues for name in names}) or [DEFAULT_QUEUE],
        catalogue=catalogue_with(plugins),
        plugins=plugins,
        json_logs=log_format == "json",
    )
    click.get_current_context().exit(code)


@click.command()
@click.option("--check", is_flag=True, help="Exit with 1 unless a Celery worker on this host is alive.")
@options.format_option
@options.service_options
def workers(check: bool, style: str) -> None:
    """List the workers that are alive, what each runs, and how fast."""
    import socket

    from puzzlemill.cli.workers import print_workers
    from puzzlemill.models.queries.workers import activity, live_workers

    database = options.database()
    if check:
        here = any(each.queues and each.host == socket.gethostname() for each in live_workers(database))
        click.get_current_context().exit(0 if here else 1)
    print_workers(activity(database), style)


COMMANDS = (worker, workers)
