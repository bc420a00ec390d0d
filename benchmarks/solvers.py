"""The solvers beside the C++ baselines: `python -m benchmarks.solvers [PART...]`."""

from statistics import median

from benchmarks.harness import baseline, corpus, main, report
from puzzlemill import load, solve

ROUNDS = 5


def rush1000() -> None:
    path = corpus("rushhour/rush1000.txt")
    puzzles = load(path)
    for solver, target in (("bfs", 1.5), ("auto", 1.0)):
        ours, theirs = [], []
        for _ in range(ROUNDS):
            lengths, seconds = baseline("rush_bfs", path.read_text())
            results = [solve(puzzle, solver, memory_limit=1 << 30) for puzzle in puzzles]
            assert [result.length for result in results] == lengths
            ours.append(sum(result.cpu_seconds for result in results))
            theirs.append(seconds)
        ratio = median(ours) / median(theirs)
        measured = f"{median(ours):.3f} s of CPU, baseline {median(theirs):.3f} s: {ratio:.2f} times"
        report(f"rush1000, {solver}", measured, f"at most {target}", ratio <= target)


if __name__ == "__main__":
    main({"rush1000": rush1000})
