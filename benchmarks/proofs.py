"""Proofs on scrambles of course board 7, beside another copy: `python -m benchmarks.proofs OTHER/bin/puzzlemill`.

Each copy's `auto` has one slot and a limit in CPU time. Two boards are solved at a time.
"""

import json
import random
import subprocess
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from functools import partial
from typing import NamedTuple

import click

from benchmarks.harness import corpus, report
from puzzlemill import load, solve
from puzzlemill.core.errors import IllegalMoveError
from puzzlemill.puzzles.rushhour.rules import RushHour
from puzzlemill.puzzles.rushhour.writer import write_exit_grid
from tests.support.mill import COMMAND

STEPS, RESTARTS = 4000, 200


class Attempt(NamedTuple):
    lower_bound: int
    length: int
    optimal: bool
    cpu_seconds: float

    def __str__(self) -> str:
        return f"{self.lower_bound}-{self.length} in {self.cpu_seconds:.1f} s"


def scramble(board: RushHour, chance: random.Random) -> RushHour:
    """After so many random moves of one cell, none of them the red car's."""
    state, steps = board.start, 0
    while steps < STEPS:
        with suppress(IllegalMoveError):
            state = board.apply(state, chance.choice(board.names[1:]) + chance.choice(["+1", "-1"]))
            steps += 1
    return RushHour.build(*board.size, board.cars_in(state), red=board.names[0])


def attempt(command: str, board: RushHour, seconds: float) -> Attempt:
    options = f"--time-limit {seconds} --clock cpu --memory-limit 1GB --jobs 1 --format jsonl".split()
    printed = subprocess.check_output([command, "solve", "-", *options], input=write_exit_grid(board), text=True)
    record = json.loads(printed)
    return Attempt(*(record[field] for field in Attempt._fields))


def compare(other: str, seconds: float, board: RushHour) -> tuple[Attempt, Attempt, int]:
    """This copy's attempt, the other's, and the best of the restarts."""
    restarts = min(solve(board, "shorten", seed=seed).length for seed in range(RESTARTS))
    ours, theirs = attempt(COMMAND, board, seconds), attempt(other, board, seconds)
    assert max(ours.lower_bound, theirs.lower_bound) <= min(ours.length, theirs.length, restarts), (ours, theirs, board)
    return ours, theirs, restarts


@click.command(help=__doc__)
@click.argument("other", type=click.Path(exists=True, dir_okay=False))
@click.option("--seed", default=0, show_default=True)
@click.option("--boards", default=12, show_default=True)
@click.option("--seconds", default=60.0, show_default=True)
def main(other: str, seed: int, boards: int, seconds: float) -> None:
    (board,) = load(corpus("rushhour/course/Rushhour12x12_7.csv"))
    chance, rows = random.Random(seed), []
    with ProcessPoolExecutor(2) as pool:
        scrambles = [scramble(board, chance) for _ in range(boards)]
        for ours, theirs, restarts in pool.map(partial(compare, other, seconds), scrambles):
            rows.append((ours, theirs, restarts))
            report(f"scramble {len(rows)}", f"{ours}; the other copy {theirs}; restarts {restarts}")
    both = [(ours, theirs) for ours, theirs, _ in rows if theirs.optimal]
    report("proved", f"{sum(ours.optimal for ours, _, _ in rows)} of {boards}; the other copy {len(both)}")
    if both:
        own, its = (sum(each.cpu_seconds for each in side) for side in zip(*both, strict=True))
        met = own <= its / 2 and all(ours.optimal for ours, _ in both)
        measured = f"{own:.1f} s of CPU, the other copy {its:.1f} s: {own / its:.2f} times"
        report("the proofs that the other copy finishes", measured, "at most 0.5 times", met)
    longer, shorter = (sum(sign * (ours.length - best) > 0 for ours, _, best in rows) for sign in (1, -1))
    report(f"against the best of {RESTARTS} restarts", f"{shorter} shorter, {longer} longer", "none longer", not longer)


if __name__ == "__main__":
    main()
