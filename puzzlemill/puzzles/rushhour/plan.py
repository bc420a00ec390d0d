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
_FIRST_MOVES, _MOST_NEW_MOVES = 2, 12
_SCOUTED_MOVES = 4
"""How far beyond the bound it looks for ghosts."""
_BUILD_EFFORT = 0.1
"""What building and presolving a model counts as, in CP-SAT's deterministic time."""


def plan(puzzle: RushHour, tracker: Tracker, *, moves: int, prove: bool) -> None:
    """The shortest solution with at most `moves` moves for each car; then, if wanted, the proof or a shorter one."""
    model = PlanModel(puzzle, [moves] * len(puzzle.cars), ghosts=False)
    solver = _new_solver()
    _solve(solver, model, tracker, _Offers(model, tracker))
    if prove:
        Prover(puzzle, tracker).work()


class Prover:
    """Raises the lower bound: solves the model with ghosts, gives those cars more moves, and solves again."""

    def __init__(self, puzzle: RushHour, tracker: Tracker) -> None:
        self._puzzle, self._tracker = puzzle, tracker
        self.moves = [_FIRST_MOVES] * len(puzzle.cars)
        """How many each car has in the next round. Any will do, so another prover can go on from these."""
        self.bound = 0
        """What this prover has shown by itself."""

    def work(self, effort: float = math.inf) -> None:
        """Until the proof is done, or a round ends beyond this much of CP-SAT's deterministic time."""
        while effort > 0 and not self._tracker.proved:
            effort -= self.solve_round()

    def solve_round(self) -> float:
        tracker, model, solver = self._tracker, PlanModel(self._puzzle, self.moves, ghosts=True), _new_solver()
        tracker.prover = "plan"
        if tracker.best is not None:
            model.model.add(model.length < len(tracker.best))
        if _solve(solver, model, tracker) == cp_model.INFEASIBLE:
            tracker.unsolvable = tracker.best is None
            tracker.raise_bound(len(tracker.best or ()))
            return 0
        self.bound = round(solver.objective_value)
        tracker.raise_bound(self.bound)
        self._learn_from(model, solver)
        return _BUILD_EFFORT + solver.deterministic_time + (0 if tracker.proved else self._scout())

    def _scout(self) -> float:
        """Find the ghosts that would keep the next rounds' bounds low, in the first round's far smaller model.

        Cars that already have more moves can't be ghosts in it. So it proves nothing, but it spares a round for each.
        """
        tracker, effort = self._tracker, _BUILD_EFFORT
        model = PlanModel(self._puzzle, [_FIRST_MOVES] * len(self.moves), ghosts=True)
        model.model.add(model.length <= self.bound + _SCOUTED_MOVES)
        while not tracker.proved:
            model.forbid_ghosts(car for car, moves in enumerate(self.moves) if moves > _FIRST_MOVES)
            if tracker.best is not None:
                model.model.add(model.length < len(tracker.best))
            status = _solve(solver := _new_solver(), model, tracker)
            effort += solver.deterministic_time
            if status == cp_model.INFEASIBLE:
                break
            self._learn_from(model, solver)
        return effort

    def _learn_from(self, model: PlanModel, solver: cp_model.CpSolver) -> None:
        """A plan without ghosts is a solution. Otherwise those cars get more moves."""
        tracker, ghosts = self._tracker, model.ghosts(solver)
        if not ghosts:
            tracker.offer(model.solution(solver))
        # With fewer new moves than the gap, a ghost could idle through them, and this plan would stay too cheap.
        gap = len(tracker.best) - round(solver.objective_value) if tracker.best else _MOST_NEW_MOVES // 2
        for car in ghosts:
            self.moves[car] += min(gap, max(_MOST_NEW_MOVES, self.moves[car] // 2))


class _Offers(cp_model.CpSolverSolutionCallback):
    def __init__(self, model: PlanModel, tracker: Tracker) -> None:
        super().__init__()
        self._model, self._tracker = model, tracker

    def on_solution_callback(self) -> None:
        if self.num_conflicts <= self._tracker.nodes_left:
            self._tracker.offer(self._model.solution(self))


def _new_solver() -> cp_model.CpSolver:
    """One thread, so that a run takes one core and repeats exactly. What is switched off costs more than it saves."""
    solver = cp_model.CpSolver()
    solver.parameters.num_workers = 1
    solver.parameters.optimize_with_core = True
    solver.parameters.linearization_level = 0
    solver.parameters.cp_model_probing_level = solver.parameters.symmetry_level = 0
    solver.parameters.max_presolve_iterations = 1
    solver.parameters.use_sat_inprocessing = False
    solver.parameters.catch_sigint_signal = False
    return solver


def _solve(
    solver: cp_model.CpSolver, model: PlanModel, tracker: Tracker, offers: _Offers | None = None
) -> cp_model.CpSolverStatus:
    """To optimality or infeasibility, on a thread, while this one watches the limits. A conflict is an expansion.

    CP-SAT holds each of its inner searches to the most conflicts, not their sum. What it finds beyond that is dropped.
    """
    tracker.check()
    most = tracker.nodes_left
    solver.parameters.max_number_of_conflicts = most + 1
    with measured(tracker) as check_memory, ThreadPoolExecutor(1) as thread:
        solving = thread.submit(solver.solve, model.model, offers)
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
    return status
