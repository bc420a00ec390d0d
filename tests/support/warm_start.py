"""Runs the command in a process that is forked with its libraries already imported.

Those imports are most of a short command's time, and the tests run hundreds of them. Commands in the background, the
how-tos, the installed copies and the releases' scripts still start from nothing, as do all commands of the benchmarks.
"""

import multiprocessing
import os
import runpy
import sys
from multiprocessing import forkserver
from pathlib import Path
from subprocess import CompletedProcess
from tempfile import TemporaryDirectory

_IMPORTED = [
    *("alembic.command", "alembic.config", "celery.app.base", "click", "kombu.transport.redis", "psycopg"),
    *("rich.console", "rich.table", "sqlalchemy.dialects.sqlite", "puzzlemill.client.batch", __name__),
]


class WarmStart:
    def __init__(self):
        self._context, self._settings = multiprocessing.get_context("forkserver"), _settings(os.environ)
        self._context.set_forkserver_preload(_IMPORTED)
        forkserver.ensure_running()

    def suits(self, environment):
        """Python and the libraries have read their own variables already."""
        return _settings(environment) == self._settings

    def run(self, command, folder, environment, input=""):
        with TemporaryDirectory() as scratch:
            streams = stdin, stdout, stderr = [Path(scratch, name) for name in ("in", "out", "error")]
            stdin.write_text(input)
            process = self._context.Process(target=_become, args=(command, folder, environment, streams))
            process.start()
            try:
                process.join()
            finally:
                process.kill()
            return CompletedProcess(command, process.exitcode, stdout.read_text(), stderr.read_text())


def _settings(environment):
    return {name: value for name, value in environment.items() if not name.startswith(("PUZZLEMILL_", "PYTEST_"))}


def _become(command, folder, environment, streams):
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    for number, path in enumerate(streams):
        os.dup2(os.open(path, os.O_RDWR | os.O_CREAT), number)
    sys.stdin, sys.argv = os.fdopen(0), list(map(str, command))
    runpy.run_path(sys.argv[0], run_name="__main__")
