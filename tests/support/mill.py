"""The installed command, run as users run it, for tests and benchmarks."""

import json
import os
import pty
import secrets
import signal
import subprocess
import sys
from contextlib import suppress
from functools import cached_property
from pathlib import Path

import psutil
from sqlalchemy import text

from puzzlemill.models.db.schema import open_database
from tests.support.services import until
from tests.support.warm_start import WarmProcess

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "examples"
COMMAND = Path(sys.executable).with_name("puzzlemill")


class Mill:
    """Leaving the `with` block kills what was started here and is still alive."""

    warm_start = None
    """The tests set this."""

    def __init__(self, folder, *, database=None, broker=None, command=COMMAND, warm=True):
        self.folder, self.command, self.warm, self.started = Path(folder), command, warm, []
        self.database_url = database or f"sqlite:///{self.folder / 'runs.db'}"
        self.environment = {
            **os.environ,
            "PUZZLEMILL_DATABASE_URL": self.database_url,
            "PUZZLEMILL_BROKER_URL": broker or "",
        }

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self.started:
            signal_each(family_of(process), signal.SIGKILL)
            process.wait()
        if "database" in vars(self):
            self.database.close()

    def run(self, *arguments, code=0, **options):
        command = [self.command, *map(str, arguments)]
        if self._can_start_warm() and set(options) <= {"input", "timeout"}:
            done = self.warm_start.run(command, self.folder, self.environment, **options)
        else:
            done = subprocess.run(
                command, cwd=self.folder, env=self.environment, capture_output=True, text=True, check=False, **options
            )
        assert code in (None, done.returncode), f"exit code {done.returncode}: {done.stderr}"
        assert "--debug" in arguments or "Traceback" not in done.stderr, done.stderr
        return done

    def records(self, *arguments, **options):
        return [json.loads(line) for line in self.run(*arguments, "--format", "jsonl", **options).stdout.splitlines()]

    def detach(self, *arguments):
        return int(self.run("submit", *arguments, "--detach").stdout)

    def start(self, *arguments, **options):
        """A command in the background. Its `out` and `log` are the files that take its output."""
        out, log = (self.folder / f".{secrets.token_hex(4)}" for _ in range(2))
        command = [self.command, *map(str, arguments)]
        with out.open("w") as stdout, log.open("w") as stderr:
            if self._can_start_warm() and not options:
                process = WarmProcess(command, self.folder, self.environment, [os.devnull, out, log])
            else:
                options |= {"stdout": stdout, "stderr": stderr, "start_new_session": True}
                process = subprocess.Popen(command, cwd=self.folder, env=self.environment, **options)
        process.out, process.log = out, log
        self.started.append(process)
        return process

    def in_terminal(self, *arguments, columns=80):
        """All that the command writes to a terminal."""
        ours, theirs = pty.openpty()
        terminal = {"TERM": "xterm-256color", "NO_COLOR": "", "COLUMNS": str(columns), "LINES": "24"}
        streams = [os.devnull, os.ttyname(theirs), os.ttyname(theirs)]
        process = WarmProcess([self.command, *arguments], self.folder, self.environment | terminal, streams)
        shown = os.read(ours, 1)  # The command has opened its end by now.
        os.close(theirs)
        with suppress(OSError):
            while part := os.read(ours, 1 << 16):
                shown += part
        os.close(ours)
        process.wait()
        return shown.decode()

    def worker(self, *arguments, wait=True):
        """A worker of one slot, unless the arguments say otherwise."""
        sized = {"--concurrency", "--autoscale"} & set(arguments)
        worker = self.start("worker", "--log-format", "json", *(() if sized else ("--concurrency", "1")), *arguments)
        return ready(worker) if wait else worker

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content)
        return name

    @cached_property
    def database(self):
        return open_database(self.database_url)

    def query(self, sql):
        with self.database.read() as connection:
            return connection.execute(text(sql)).all()

    def count(self, condition):
        return self.query(f"SELECT count(*) FROM runs WHERE {condition}")[0][0]

    def _can_start_warm(self):
        return self.warm and self.command == COMMAND and self.warm_start and self.warm_start.suits(self.environment)


def ready(worker):
    until(lambda: worker.poll() is not None or logged(worker, "ready"))
    assert worker.poll() is None, worker.log.read_text()
    worker.name = logged(worker, "ready")[0]["worker"]
    return worker


def logged(worker, event):
    lines = [line for line in worker.log.read_text().splitlines() if line.startswith("{") and line.endswith("}")]
    return [entry for entry in map(json.loads, lines) if event in entry["event"]]


def family_of(process):
    """A process that is alive, and all that it started."""
    with suppress(psutil.NoSuchProcess):
        if process.poll() is None:
            return [psutil.Process(process.pid), *psutil.Process(process.pid).children(recursive=True)]
    return []


def signal_each(processes, number):
    """One may end by itself meanwhile, as a keeper does when its parent is killed."""
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.send_signal(number)
