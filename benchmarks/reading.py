"""How fast files are read and refused: `python -m benchmarks.reading [PART...]`."""

import resource
import time
from collections.abc import Iterable, Iterator
from itertools import chain, cycle, islice, repeat
from zipfile import ZIP_DEFLATED, ZipFile

from benchmarks.harness import local, main, report
from puzzlemill.client.puzzle_sets import make_set
from puzzlemill.core.puzzle.text import MAX_FILE_BYTES
from puzzlemill.reading import ReadOptions, Source, read_paths
from tests.support.mill import Mill
from tests.support.samples import shuffled_line

MEMORY_CAP = 1 << 30
LARGE = 200 << 20


def endless(start: str, part: str, size: int = LARGE) -> Iterator[str]:
    block = part * ((1 << 20) // len(part))
    return chain([start], repeat(block, size // len(block) + 1))


def stage(side: int, between: str) -> Iterator[str]:
    rows = ("".join(f"({row},{col}):2,{between}" for col in range(side)) for row in range(side))
    return chain(["TESTCASE\n[{(0,-1):3,"], rows, ["},[(0,0),(0,0)],{}]\nEND\n"])


def number_grid(side: int) -> Iterator[str]:
    return (" ".join(map(str, range(row * side, (row + 1) * side))) + "\n" for row in range(side))


def past_limits() -> dict[str, Iterable[str]]:
    header, open_row = "car,orientation,col,row,length\n", "." * 500 + "\n"
    return {
        "a file over 256 MB": endless("", "1 2 3/4 5 6/7 0 8\n", MAX_FILE_BYTES),
        "tiles, 17x17": number_grid(17),
        "tiles, 2000x2000": number_grid(2000),
        "tiles, a line of 200 MB": endless(" ".join(map(str, range(20_000))), " 1 2 3"),
        "JSON, a board of 200 MB": endless("[[0,1,2],", "[3,4,5],"),
        "JSON, nested 21 deep": ["[" * 21, "1,2,3,0", "]" * 21],
        "JSON, 200 MB of [": endless("[[1,2],[3,0]]\n", "["),
        "course CSV, 17x17": [header, "X,H,16,1,2\n"],
        "course CSV, 200 MB of cars": endless(header, "X,H,1,1,2\n"),
        "board line, 17x17": ["AA", "o" * 287],
        "jam, 200 MB of cars": endless("Jam\n6\n", "0 0 h 2\n"),
        "letter grid, 200 MB": endless("XX....\n", "......\n"),
        "grid with an exit, 17x17": ["17 17\n0\nPP", "." * 15, "K\n", ("." * 17 + "\n") * 16],
        "TESTCASE, 501x501": stage(501, ""),
        "TESTCASE, 2000x2000 on one line": stage(2000, ""),
        "TESTCASE, 2000x2000, a tile a line": stage(2000, "\n"),
        "terrain, 501x501": ["SoT", "o" * 498, "\n", ("o" * 501 + "\n") * 500],
        "terrain, 200 MB": endless("SoT\n", "o" * 8000 + "\n"),
        "judge, 501x500": ["501 500\nXO", open_row[2:], open_row * 500],
    }


def cap_memory() -> None:
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP))


def limits() -> None:
    """The whole command, from its start to its exit."""
    with local() as mill:
        for name, parts in past_limits().items():
            with (mill.folder / "input").open("w") as file:
                file.writelines(parts)
            time_refusal(mill, name)
        with ZipFile(mill.folder / "input", "w", ZIP_DEFLATED) as archive, archive.open("boards.txt", "w") as member:
            member.writelines(part.encode() for part in endless("", "1 2 3/4 5 6/7 0 8\n", MEMORY_CAP))
        time_refusal(mill, "a zip that unpacks to 1 GB")


def time_refusal(mill: Mill, name: str) -> None:
    began, cpu = time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    done = mill.run("submit", "input", "--dry-run", code=1, preexec_fn=cap_memory)
    seconds, cpu = time.perf_counter() - began, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - cpu
    assert "limit" in done.stderr or "16x16" in done.stderr, done.stderr
    report(f"refusing {name}", f"{seconds:.2f} s ({cpu:.2f} s of CPU) under a 1 GB cap", "under 2 s", seconds < 2)


def growth() -> None:
    samples = {
        "Rush Hour lines": make_set("rushhour", count=500).text.splitlines(),
        "15-puzzle lines": [shuffled_line(seed, side=4) for seed in range(500)],
    }
    with local() as mill:
        for name, lines in samples.items():
            seconds = []
            for count in (100_000, 1_000_000):
                path = mill.folder / mill.write("boards", "\n".join(islice(cycle(lines), count)))
                began = time.process_time()
                assert sum(isinstance(item, Source) for item in read_paths([str(path)], ReadOptions())) == count
                seconds.append(time.process_time() - began)
            ratio = seconds[1] / seconds[0]
            measured = f"100,000 in {seconds[0]:.1f} s of CPU, 1,000,000 in {seconds[1]:.1f} s: {ratio:.1f} times"
            report(f"reading {name}", measured, "at most 12", ratio <= 12)


if __name__ == "__main__":
    main({"limits": limits, "growth": growth})
