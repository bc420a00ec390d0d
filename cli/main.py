"""The `puzzlemill` command, and what every command does about errors and signals."""

import atexit
import gc
import os
import pkgutil
import sys
from importlib import import_module
from typing import Any

import click

from puzzlemill.cli import commands
from puzzlemill.cli.options import debugging, service_options
from puzzlemill.cli.render.pipes import guarded
from puzzlemill.cli.signals import exit_code, stop_on_signals
from puzzlemill.core.errors import InputError, PuzzlemillError
from puzzlemill.core.system.environment import withhold_secrets
from puzzlemill.core.version import __version__

_COMMANDS = [module.name for module in pkgutil.iter_modules(commands.__path__)]
"""Each file of `commands` holds the command of its name."""
_LISTINGS = ("history", "best", "status", "generate")
"""These only print, and maybe for long, so they end when their reader does. The others go on to their exit code."""


class _Program(click.Group):
    def list_commands(self, context: click.Context) -> list[str]:
        return _COMMANDS

    def get_command(self, context: click.Context, name: str) -> click.Command | None:
        """Only the command that runs is imported. A mistyped name loads them all, for click to suggest one."""
        self.load([name] if name in _COMMANDS else _COMMANDS)
        return super().get_command(context, name)

    def load(self, names: list[str]) -> None:
        for name in names:
            self.add_command(getattr(import_module(f"puzzlemill.cli.commands.{name}"), name))

    def resolve_command(self, context: click.Context, arguments: list[str]) -> Any:
        found = super().resolve_command(context, arguments)
        sys.stdout = guarded(sys.stdout, outlast_reader=found[0] not in _LISTINGS)
        return found

    def invoke(self, context: click.Context) -> Any:
        try:
            try:
                return super().invoke(context)
            finally:
                sys.stdout.flush()
        except KeyboardInterrupt:
            context.exit(exit_code())
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            context.exit(0)
        except (click.ClickException, click.exceptions.Exit, click.Abort):
            raise
        except Exception as error:
            _report(error, debugging(context))
            context.exit(1 if isinstance(error, InputError) else 2)


def _report(error: Exception, debug: bool) -> None:
    import traceback

    from puzzlemill.cli.render.terminal import note

    if debug:
        for line in "".join(traceback.format_exception(error)).splitlines():
            note(line)
    elif isinstance(error, PuzzlemillError | OSError):
        note(f"Error: {error}", "red")
    else:
        note(f"Error: {type(error).__name__}: {error}. This is a fault in Puzzlemill; --debug shows where.", "red")


@click.group(cls=_Program, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(__version__, prog_name="puzzlemill")
@service_options
def program() -> None:
    """Solve folders of Rush Hour, sliding-tile and Bloxorz puzzles, here or on a cluster, and keep the history."""


def main() -> None:
    # Collections that find nothing would take a quarter of a short command: while it imports, and as it exits.
    gc.set_threshold(250_000)
    atexit.register(gc.freeze)
    stop_on_signals()
    withhold_secrets()
    if reconfigure := getattr(sys.stdout, "reconfigure", None):
        reconfigure(errors="backslashreplace")
    sys.stderr = guarded(sys.stderr, outlast_reader=True)
    if "_PUZZLEMILL_COMPLETE" in os.environ:
        from puzzlemill.cli.completion import add_completion

        program.load(_COMMANDS)
        add_completion(program)
    program()
