"""`plan`: solutions and lower bounds from the CP-SAT model of `plan_model`."""

import math
from concurrent.futures import ThreadPoolExecutor, wait

from ortools.sat.python import cp_model

from puzzlemill.core.solving.peak_memory import measured
from puzzlemill.core.solving.result import Status
from puzzlemill.core.solving.tracker import Stopped, Tracker
from puzzlemill.puzzles.rushhour.plan_model import PlanModel
from puzzlemill.puzzles.rushhour.rules import RushHour

_POLL_SECONDS = 0.05
_FIRST_MOVES, _NEW_MOVES = 2, 2
"""How many moves each car has at first, and the fewest that a ghost gains for the next round."""
_SLACK = 4
"""A round takes any plan within so many moves of the bound, as showing that none is shorter would cost far more."""
_BUILD_EFFORT = 0.1
"""What building and loading a model counts as, in CP-SAT's deterministic time."""


def plan(puzzle: RushHour, tracker: Tracker, *, moves: int, prove: bool) -> None:
    """The shortest solution with at most `moves` moves for each car; then, if wanted, the proof or a shorter one."""
    _solve(PlanModel(puzzle, [moves] * len(puzzle.cars), ghosts=False), _new_solver(), tracker)
    if prove:
        Prover(puzzle, tracker).work()


class Prover:
    """Raises the lower bound: solves the model with ghosts, gives those cars more moves, and solves again."""

    def __init__(self, puzzle: RushHour, tracker: Tracker) -> None:
        self._puzzle, self._tracker = puzzle, tracker
        self.moves = [_FIRST_MOVES] * len(puzzle.cars)
        """How many each car has in the next round. Any will do, so another prover can go on from these."""

    def work(self, effort: float = math.inf) -> None:
        """Until the proof is done, or a round ends beyond this much of CP-SAT's deterministic time."""
        while effort > 0 and not self._tracker.proved:
            effort -= self.solve_round()

    def solve_round(self) -> float:
        """Returns the effort that it took."""
        tracker, solver = self._tracker, _new_solver()
        tracker.prover = "plan"
        known = None if tracker.best is None else len(tracker.best)
        enough = (tracker.lower_bound or 0) + _SLACK
        if known:
            enough = min(enough, known - 1)
        model = PlanModel(self._puzzle, self.moves, ghosts=True, at_least=enough, shorter_than=known)
        if _solve(model, solver, tracker):
            if (length := round(solver.objective_value)) > enough:
                tracker.raise_bound(length)
            for car in model.ghosts(list(solver.response_proto.solution)):
                self.moves[car] += max(_NEW_MOVES, self.moves[car] // 2)
        else:
            tracker.unsolvable = known is None
            tracker.raise_bound(known or 0)
        return _BUILD_EFFORT + solver.deterministic_time


class _Offers(cp_model.CpSolverSolutionCallback):
    """Each plan without a ghost is a solution."""

    def __init__(self, model: PlanModel, tracker: Tracker) -> None:
        super().__init__()
        self._model, self._tracker = model, tracker

    def on_solution_callback(self) -> None:
        values = list(self.response_proto.solution)
        if self.num_conflicts <= self._tracker.nodes_left and not self._model.ghosts(values):
            self._tracker.offer(self._model.solution(values))


def _new_solver() -> cp_model.CpSolver:
    """One thread, so that a run takes one core and repeats exactly. What is switched off costs more than it saves."""
    solver = cp_model.CpSolver()
    solver.parameters.num_workers = 1
    solver.parameters.linearization_level = 0
    solver.parameters.cp_model_probing_level = solver.parameters.symmetry_level = 0
    solver.parameters.cp_model_presolve = solver.parameters.use_sat_inprocessing = False
    solver.parameters.catch_sigint_signal = False
    return solver


def _solve(model: PlanModel, solver: cp_model.CpSolver, tracker: Tracker) -> bool:
    """Whether there is a plan; if so, the solver holds the best. It has a thread, while this one watches the limits.

    A conflict is an expansion. CP-SAT may go past the most conflicts, and what it finds there is dropped.
    """
    tracker.check()
    most = tracker.nodes_left
    solver.parameters.max_number_of_conflicts = most + 1
    with measured(tracker) as check_memory, ThreadPoolExecutor(1) as thread:
        solving = thread.submit(solver.solve, model.model, _Offers(model, tracker))
        try:
            while not wait([solving], _POLL_SECONDS).done:
                tracker.check()
                check_memory()
        finally:
            while not solving.done():
                solver.stop_search()
                wait([solving], _POLL_SECONDS)
    status = solving.result()
    if solver.num_conflicts > most:
        tracker.count(most, solver.num_branches)
        raise Stopped(Status.GAVE_UP)
    if status not in (cp_model.OPTIMAL, cp_model.INFEASIBLE):
        raise RuntimeError(f"CP-SAT ended as {solver.status_name(status)}")
    tracker.count(solver.num_conflicts, solver.num_branches)
    return status == cp_model.OPTIMAL
