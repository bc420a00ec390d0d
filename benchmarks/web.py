"""The web page on a million stored runs: python -m benchmarks.web [sqlite] [postgresql] [csv]"""

import time
from contextlib import closing
from http.client import HTTPConnection
from itertools import product

import psutil

from benchmarks.harness import cluster, local, main, report
from benchmarks.queries import RUNS, SHAPES, fill
from tests.support.browser import BEARER, serving

MOST_SECONDS = 3
PAGES = (
    "/solve",
    "/workers",
    "/batches",
    "/batches?q=0.TXT",
    "/batches/2",
    "/batches/1",
    "/batches/1?sort=-time:beam",
    "/runs",
    "/runs?q=0.TXT&sort=length",
    "/runs/5",
    "/best",
    "/puzzles/digest%201",
    "/stats",
    "/stats?by=batch&by=solver",
    "/compare?a=astar&b=beam",
    "/compare?a=1&b=2",
)
"""Each is asked for once, so that none is answered from what the server has kept of it."""
FILES = ("/batches/1/plots/cactus.svg", "/batches/1/plots/scatter.svg", "/batches/1/report.html")
"""These follow their batch's page."""


def get(server: HTTPConnection, path: str):
    server.request("GET", path, headers=BEARER)
    response = server.getresponse()
    assert response.status == 200, (path, response.status)
    return response


def load(work: str, server: HTTPConnection, path: str, *, is_page: bool = True) -> None:
    """A page may answer before its figures are ready. It is then asked for again, as its script would."""
    began, waits, pending = time.perf_counter(), [], True
    while pending:
        asked = time.perf_counter()
        pending = b'id="pending-' in get(server, path).read()
        waits.append(time.perf_counter() - asked)
    whole = f", filled in after {time.perf_counter() - began:.1f} s" if len(waits) > 1 else ""
    target = (f"{MOST_SECONDS} s", max(waits) <= MOST_SECONDS) if is_page else ()
    report(work, f"{path}: {max(waits):.2f} s{whole}", *target)


def download(work: str, server: HTTPConnection, process: psutil.Process) -> None:
    began, before = time.perf_counter(), process.memory_info().rss
    response = get(server, "/runs.csv")
    first, lines, peak = time.perf_counter() - began, 0, before
    while block := response.read(1 << 20):
        lines, peak = lines + block.count(b"\n"), max(peak, process.memory_info().rss)
    assert lines == RUNS + 1
    measured = f"/runs.csv: begins after {first:.2f} s, ends after {time.perf_counter() - began:.0f} s"
    report(work, f"{measured}; the server grows {(peak - before) >> 20} MB", f"{MOST_SECONDS} s", first <= MOST_SECONDS)


def browse(work: str, server: HTTPConnection, process: psutil.Process) -> None:
    for path in (*PAGES, *FILES):
        load(work, server, path, is_page=path in PAGES)
    report(work, f"the server holds {process.memory_info().rss >> 20:,} MB")


def run(measure, names, shapes) -> None:
    for name, shape in product(names, shapes):
        with {"SQLite": local, "PostgreSQL": cluster}[name]() as mill:
            fill(mill, shape)
            process = serving(mill)
            with closing(HTTPConnection(process.url.removeprefix("http://"))) as server:
                measure(f"{name}, {shape.name}", server, psutil.Process(process.pid))


if __name__ == "__main__":
    main(
        {
            "sqlite": lambda: run(browse, ["SQLite"], SHAPES),
            "postgresql": lambda: run(browse, ["PostgreSQL"], SHAPES),
            "csv": lambda: run(download, ["SQLite", "PostgreSQL"], SHAPES[:1]),
        }
    )
