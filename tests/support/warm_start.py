"""Runs the command in a process that is forked with its libraries already imported.

Those imports are most of a short command's time, and the tests run hundreds of them. The installed copies, the
releases' scripts, the benchmarks and the commands of a `Mill` that is not `warm` start from nothing.
"""

import gc
import multiprocessing
import os
import runpy
import signal
import sys
from contextlib import suppress
from multiprocessing import forkserver
from pathlib import Path
from subprocess import CompletedProcess, TimeoutExpired
from tempfile import TemporaryDirectory

_IMPORTED = [
    *("alembic.command", "alembic.config", "psycopg", "sqlalchemy.dialects.postgresql", "sqlalchemy.dialects.sqlite"),
    *("flask", "matplotlib.figure", "pandas", "scipy.stats", "charset_normalizer", "rich.console", "rich.table"),
    *(f"puzzlemill.puzzles.{name}.family" for name in ("bloxorz", "rushhour", "tiles")),
    *("puzzlemill.cli.main", "puzzlemill.client.connection", "puzzlemill.worker.local_pool"),
    *("kombu.transport.redis", "puzzlemill.worker.celery.service", "pytest", __name__),
]
_READ_AFTER_IMPORTS = ("PUZZLEMILL_", "PYTEST_", "TERM", "COLUMNS", "LINES", "NO_COLOR", "XDG_DATA_HOME")
_CONTEXT = multiprocessing.get_context("forkserver")


class WarmStart:
    def __init__(self):
        self._settings = _settings(os.environ)
        _CONTEXT.set_forkserver_preload(_IMPORTED)
        forkserver.ensure_running()

    def suits(self, environment):
        """Python and the libraries have read their own variables already."""
        return _settings(environment) == self._settings

    def run(self, command, folder, environment, input="", timeout=None):
        with TemporaryDirectory() as scratch:
            streams = stdin, stdout, stderr = [Path(scratch, name) for name in ("in", "out", "error")]
            stdin.write_text(input)
            process = WarmProcess(command, folder, environment, streams)
            try:
                process.wait(timeout)
            finally:
                process.kill()
            return CompletedProcess(command, process.returncode, stdout.read_text(), stderr.read_text())


class WarmProcess:
    """Like a `subprocess.Popen` in a new session. `streams` are the files of its input, output and errors."""

    def __init__(self, command, folder, environment, streams):
        self._process = _CONTEXT.Process(target=_become, args=(command, folder, environment, streams))
        self._process.start()
        self.args, self.pid = command, self._process.pid

    def poll(self):
        return self._process.exitcode

    returncode = property(poll)

    def wait(self, timeout=None):
        self._process.join(timeout)
        if self.returncode is None:
            raise TimeoutExpired(self.args, timeout)
        return self.returncode

    def send_signal(self, number):
        if self.returncode is None:
            with suppress(ProcessLookupError):
                os.kill(self.pid, number)

    def terminate(self):
        self.send_signal(signal.SIGTERM)

    def kill(self):
        self.send_signal(signal.SIGKILL)


def _settings(environment):
    return {name: value for name, value in environment.items() if not name.startswith(_READ_AFTER_IMPORTS)}


def _become(command, folder, environment, streams):
    gc.freeze()  # Or Celery's collection before each of its forks would go through all of these libraries.
    os.setsid()
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    for number, path in enumerate(streams):
        os.dup2(os.open(path, os.O_RDWR | os.O_CREAT | os.O_NOCTTY), number)
    sys.stdin, sys.stdout, sys.stderr = os.fdopen(0), os.fdopen(1, "w", 1), os.fdopen(2, "w", 1)
    sys.argv = list(map(str, command))
    runpy.run_path(sys.argv[0], run_name="__main__")
