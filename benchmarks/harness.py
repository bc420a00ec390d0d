"""What the benchmarks share."""

import re
import subprocess
import sys
from collections.abc import Callable, Mapping
from pathlib import Path

from puzzlemill.cache import cache_folder


def report(work: str, measured: str, target: str = "", met: bool | None = None) -> None:
    verdict = "" if met is None else "met" if met else "MISSED"
    print(f"{work:46}  {measured:72}  {target} {verdict}".rstrip(), flush=True)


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
