"""The solvers that work on Rush Hour."""

from dataclasses import replace

from puzzlemill.solvers import Algorithm, common_algorithms, heuristic

ALGORITHMS = common_algorithms(heuristic("blocking"))
ALGORITHMS["auto"] = replace(ALGORITHMS["auto"], entry="puzzlemill.puzzles.rushhour.strategy:auto")
ALGORITHMS["shorten"] = Algorithm(
    summary="A random solution shortened by deleting moves",
    entry="puzzlemill.puzzles.rushhour.shorten:shorten",
    randomised=True,
)
