"""The solvers that work on sliding tiles."""

from dataclasses import replace

from puzzlemill.core.solver import common_algorithms, heuristic

ALGORITHMS = common_algorithms(heuristic("linear-conflict", "manhattan", "misplaced"))
ALGORITHMS["bnb"] = replace(
    ALGORITHMS["bnb"], parameters={"heuristic": heuristic("manhattan", "misplaced", "linear-conflict")}
)
ALGORITHMS["ida"] = replace(
    ALGORITHMS["ida"],
    summary="Iterative-deepening A* with pattern databases",
    entry="puzzlemill.puzzles.tiles.strategy:ida",
    parameters={"heuristic": heuristic("patterns", "linear-conflict", "manhattan", "misplaced")},
)
ALGORITHMS["auto"] = replace(ALGORITHMS["auto"], entry="puzzlemill.puzzles.tiles.strategy:auto")

TABLE_BUILDER = "puzzlemill.puzzles.tiles.patterns:build"
