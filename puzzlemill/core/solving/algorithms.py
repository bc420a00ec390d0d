"""The names and parameters of the algorithms in `search/`, which every family gets. Nothing here loads Numba."""

from dataclasses import replace

from puzzlemill.core.solving.solver import Algorithm, Parameter, heuristic_parameter

DEFAULT_SOLVER = "auto"
NO_HEURISTIC = "none"
"""The only built-in heuristic of a user's family: always 0."""


def common_algorithms(*heuristics: str) -> dict[str, Algorithm]:
    """The algorithms that work on any family, given the names of its heuristics with the default first."""
    estimate = heuristic_parameter(*heuristics)
    weight = Parameter(1.0, "the factor on the estimate", low=1, high=100)
    return {
        "auto": Algorithm(
            summary="The best known strategy for the puzzle",
            entry="puzzlemill.search.auto:auto",
            optimal="when it says so",
            resumes=True,
        ),
        "bfs": Algorithm(summary="Breadth-first search", entry="puzzlemill.search.bfs:bfs", optimal="yes"),
        "astar": Algorithm(
            summary="A*",
            entry="puzzlemill.search.best_first:astar",
            optimal="at weight 1",
            parameters={"heuristic": estimate, "weight": weight},
        ),
        "bnb": Algorithm(
            summary="Least-cost branch and bound",
            entry="puzzlemill.search.best_first:branch_and_bound",
            optimal="yes",
            parameters={"heuristic": estimate},
        ),
        "ida": Algorithm(
            summary="Iterative-deepening A* with a transposition table",
            entry="puzzlemill.search.ida:ida",
            optimal="yes",
            parameters={"heuristic": estimate},
        ),
        "dfs": _randomised("Depth-first search with a visited set", "dfs:dfs"),
        "mcts": _randomised(
            "Monte Carlo tree search with UCB1",
            "mcts:mcts",
            exploration=Parameter(0.25, "the constant of UCB1; rewards go from 0 to 1", low=0, high=100),
            rollout=Parameter(20, "the most moves in a rollout", low=0, high=100_000),
        ),
        "beam": Algorithm(
            summary="Beam search",
            entry="puzzlemill.search.beam:beam",
            randomised=True,
            parameters={"width": Parameter(10_000, "the states kept at each depth", low=1, high=100_000_000)},
            ranks=True,
        ),
        "random": _randomised("Random legal moves until solved", "walk:random"),
        "cut": _randomised(
            "A random solution whose parts are shortened by random tries",
            "cut:cut",
            divider=Parameter(10, "the number of parts", low=1, high=1_000_000),
            attempts=Parameter(1000, "the tries for each part", low=1, high=1_000_000_000),
        ),
        "random-bfs": _randomised(
            "A random solution whose stretches are replaced by shortest paths",
            "stretches:random_bfs",
            window=Parameter(20, "the moves in a stretch", low=2, high=10_000),
            nodes=Parameter(60_000, "a stretch stays if its search needs more", low=1, high=1_000_000_000),
        ),
    }


def _randomised(summary: str, entry: str, **parameters: Parameter) -> Algorithm:
    return Algorithm(summary=summary, entry=f"puzzlemill.search.{entry}", randomised=True, parameters=parameters)


def _for_users_families() -> dict[str, Algorithm]:
    """A user's states may be large, so `ida` has a table of a fixed size, and `beam` forgets them as it goes."""
    algorithms = common_algorithms(NO_HEURISTIC)
    table = Parameter(250_000, "the table stops growing once it has this many states", low=1, high=1_000_000_000)
    return algorithms | {
        "ida": replace(algorithms["ida"], parameters={**algorithms["ida"].parameters, "table": table}, version="2"),
        "beam": replace(algorithms["beam"], version="2"),
    }


USERS_FAMILY_ALGORITHMS = _for_users_families()
