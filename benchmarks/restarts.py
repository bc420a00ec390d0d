"""What the randomised solvers find: `python -m benchmarks.restarts [PART...]`."""

from statistics import median

from benchmarks.harness import corpus, local, main, report
from puzzlemill import load, solve

SEEDS = range(50)


def shorten() -> None:
    for folder in ("course", "course-xy"):
        with local() as mill:
            board = corpus(f"rushhour/{folder}/Rushhour12x12_7.csv")
            records = mill.records("submit", board, "--solver", "shorten", "--restarts", 200)
        lengths, cpu = [each["length"] for each in records], median(each["cpu_seconds"] for each in records)
        measured = f"best {min(lengths)}, median {median(lengths)}, {cpu * 1000:.1f} ms each"
        report(f"{folder} board 7, 200 of shorten", measured, "25 moves, 30 ms", min(lengths) <= 25 and cpu <= 0.03)


def medians() -> None:
    for path in sorted(corpus("rushhour/course").glob("*[69]x[69]*")):
        (puzzle,) = load(path)
        walk, cut, tightened = (
            median(solve(puzzle, solver, seed=seed).length for seed in SEEDS)
            for solver in ("random", "cut", "random-bfs")
        )
        met = tightened < min(cut, walk) and cut < walk
        report(
            f"{path.name}, median of 50",
            f"random {walk}, cut {cut}, random-bfs {tightened}",
            "each below the last",
            met,
        )


def mcts() -> None:
    results = [solve(stage, "mcts", time_limit=20) for stage in load(corpus("bloxorz/Input.txt"))]
    solved, slowest = sum(each.status == "solved" for each in results), max(each.solve_seconds for each in results)
    report(
        "Input.txt, mcts",
        f"{solved} of {len(results)} solved, the slowest in {slowest:.2f} s",
        "14 at 20 s",
        solved >= 14,
    )


if __name__ == "__main__":
    main({"shorten": shorten, "mcts": mcts, "medians": medians})
