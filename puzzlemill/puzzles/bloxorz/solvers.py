"""The solvers that work on Bloxorz."""

from puzzlemill.solvers import common_algorithms, heuristic

ALGORITHMS = common_algorithms(heuristic("relaxed"))
