"""The solvers that work on Rush Hour."""

from puzzlemill.solvers import common_algorithms, heuristic

ALGORITHMS = common_algorithms(heuristic("blocking"))
