"""The solvers that work on sliding tiles."""

from dataclasses import replace

from puzzlemill.solvers import common_algorithms, heuristic

ALGORITHMS = common_algorithms(heuristic("linear-conflict", "manhattan", "misplaced"))
ALGORITHMS["bnb"] = replace(
    ALGORITHMS["bnb"], parameters={"heuristic": heuristic("manhattan", "misplaced", "linear-conflict")}
)
