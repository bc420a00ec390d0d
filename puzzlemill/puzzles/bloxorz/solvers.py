"""The solvers that work on Bloxorz."""

from puzzlemill.core.solver import common_algorithms, heuristic

ALGORITHMS = common_algorithms(heuristic("relaxed"))
