"""The solvers that work on Rush Hour."""

from dataclasses import replace

from puzzlemill.core.solver import Algorithm, Parameter, common_algorithms, heuristic

ALGORITHMS = common_algorithms(heuristic("blocking", "chains", "patterns"))
ALGORITHMS["auto"] = replace(ALGORITHMS["auto"], entry="puzzlemill.puzzles.rushhour.strategy:auto")
ALGORITHMS["shorten"] = Algorithm(
    summary="A random solution shortened by deleting moves",
    entry="puzzlemill.puzzles.rushhour.shorten:shorten",
    randomised=True,
)
ALGORITHMS["plan"] = Algorithm(
    summary="A constraint model with a few moves for each car, solved by CP-SAT",
    entry="puzzlemill.puzzles.rushhour.plan:plan",
    optimal="when it says so",
    parameters={
        "moves": Parameter(2, "the most moves for each car in the first solution", low=1, high=100),
        "prove": Parameter(True, "go on to a proof, or to a shorter solution"),
    },
)
