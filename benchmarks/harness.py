"""What the benchmarks share."""

import os
import re
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from puzzlemill.core.system.cache import cache_folder
from tests.support.mill import Mill
from tests.support.services import PostgreSQL, Redis

os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # An installed copy does not compile its source at each start.


def corpus(name: str) -> Path:
    if "PUZZLEMILL_CORPUS" not in os.environ:
        print("Skipped: PUZZLEMILL_CORPUS is not set")
        sys.exit()
    return Path(os.environ["PUZZLEMILL_CORPUS"], name).resolve()


def report(work: str, measured: str, target: str = "", met: bool | None = None) -> None:
    verdict = "" if met is None else "met" if met else "MISSED"
    print(f"{work:46}  {measured:72}  {target} {verdict}".rstrip(), flush=True)


@contextmanager
def local() -> Iterator[Mill]:
    """The command on a new SQLite file."""
    with TemporaryDirectory() as folder, Mill(folder) as mill:
        yield mill


@contextmanager
def cluster() -> Iterator[Mill]:
    """The command on new servers, which are its `postgresql` and `redis`. It has no worker yet."""
    with (
        TemporaryDirectory() as folder,
        PostgreSQL() as postgresql,
        Redis() as redis,
        Mill(folder, database=postgresql.new_database(), broker=redis.url) as mill,
    ):
        mill.postgresql, mill.redis = postgresql, redis
        yield mill


def span(records: list[dict]) -> float:
    """Seconds from a batch's submission to its last result."""
    last = max(record["finished_at"] for record in records)
    return (datetime.fromisoformat(last) - datetime.fromisoformat(records[0]["submitted_at"])).total_seconds()


def baseline(name: str, lines: str) -> tuple[list[int], float]:
    """Build a C++ baseline and run it on these lines: the lengths that it finds, and its solving CPU seconds."""
    source, program = Path(__file__).with_name("baselines") / f"{name}.cpp", cache_folder("baselines") / name
    subprocess.run(["g++", "-O3", "-march=native", "-std=c++17", source, "-o", program], check=True)
    done = subprocess.run([program], input=lines, capture_output=True, text=True, check=True)
    return list(map(int, done.stdout.split())), float(re.findall(r"solve_cpu_seconds (\S+)", done.stderr)[0])


def main(parts: Mapping[str, Callable[[], None]]) -> None:
    """Run the parts that the command line names, or all."""
    if unknown := set(sys.argv[1:]) - set(parts):
        sys.exit(f"no part is named {', '.join(unknown)}; choose from {', '.join(parts)}")
    for name in sys.argv[1:] or parts:
        parts[name]()
