"""One tuning from its options to its outcome: race the settings, and then test the best on what was held out."""

import secrets
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from puzzlemill.analysis.labels import StoredSolver
from puzzlemill.analysis.measures import EXPANDED, LENGTH, MEASURES
from puzzlemill.client import options
from puzzlemill.client.backends import Backend
from puzzlemill.client.experiment import with_experiment
from puzzlemill.client.intake import Intake, Puzzles, with_puzzles
from puzzlemill.client.tuning.batches import TuningBatches
from puzzlemill.client.tuning.instances import Instances, Scores, split
from puzzlemill.client.tuning.outcome import Tuning
from puzzlemill.client.tuning.race import Race
from puzzlemill.client.tuning.space import Point, SettingSpace, families_fitting
from puzzlemill.core.errors import InputError, UsageError
from puzzlemill.core.system import events
from puzzlemill.core.units import parse_seconds, plural, seconds_text
from puzzlemill.models.db.database import Database
from puzzlemill.reading import Source
from puzzlemill.worker.process.plugin_probe import catalogue_with

_TEST_SHARE = 0.2
"""Of the budget, kept for the test."""
_FINALISTS = 3
_NEWCOMERS = 8
"""The fewest settings that enter together."""
_NOT_OPTIONS = ("target", "repeat", "rerun", "slots")


class Tuner:
    def __init__(self, database: Database, backend: Backend, puzzles: Puzzles, given: Mapping[str, Any]) -> None:
        """Checks the options of `puzzlemill tune`, and reads the puzzles."""
        items = options.one_or_many(lambda item: item)(puzzles)
        asked = {name: value for name, value in given.items() if value is not None}
        own = {name: options.checked(name, parse, asked.pop(name)) for name, parse in _OWN.items() if name in asked}
        asked = with_experiment(asked, has_puzzles=bool(items))
        asked.pop("versions", None)
        jobs = options.checked("jobs", options.jobs, asked.pop("jobs")) if "jobs" in asked else None
        known = [*options.REQUEST_OPTIONS, *options.reading_names(), *_OWN]
        options.refuse_unknown(asked, [name for name in known if name not in _NOT_OPTIONS])
        request, more = with_puzzles(options.make_request(**asked), items)
        if len(request.solvers) != 1 or not request.budget:
            raise UsageError("tune takes one solver and a budget, as in --solver cut:divider=2..50 --budget 5m")
        if request.name and (request.name.isdecimal() or request.name in ("last", "all")):
            raise UsageError(f"in a command, {request.name} is not read as a name; choose another")
        if isinstance(request.node_limit, str):
            raise UsageError("tune takes a fixed --node-limit; Luby's sequence would begin again in each batch")
        self._budget, self._seed, self._effort = request.budget, request.seed, own.get("effort")
        self._measure = MEASURES[own["measure"]] if "measure" in own else None
        if self._effort:
            if self._measure not in (None, LENGTH):
                raise UsageError(f"--effort judges lengths, so it can't go with --measure {own['measure']}")
            self._measure = LENGTH
            if "time_limit" not in asked:
                request = replace(request, limits=replace(request.limits, seconds=self._effort, clock="cpu"))
        catalogue, intake = catalogue_with(request.addons, backend.settings), Intake(request, more)
        sources = _of_one_family(intake, families_fitting(request.solvers[0], catalogue))
        self.refused: Sequence[InputError] = intake.refused
        self._space = SettingSpace(request.solvers[0], catalogue, sources[0].puzzle.family)
        restarts, randomised = request.restarts if "restarts" in asked else None, self._space.defaults.randomised
        self._tuning, self._holdout = split(
            sources, own.get("holdout", 0.3), self._seed, restarts, randomised=randomised
        )
        self.name = request.name or f"tune-{secrets.token_hex(3)}"
        self._database = database
        self._batches = TuningBatches(database, backend, replace(request, name=self.name), catalogue, jobs)

    def run(self, progress: Callable[[str], None] = lambda _: None) -> Tuning:
        """`progress` gets a line of text now and then."""
        race, spent = Race(self._space, self._settings_tried(), self._seed), self._batches.seconds_spent
        if spent:
            events.notice(f"Going on with {self.name}, which has used {seconds_text(spent)} of its budget.")
        with self._batches.working():
            kept = _TEST_SHARE * self._budget if self._holdout.count else 0
            tuned = self._search(race, self._budget - kept, progress)
            finalists = self._finalists(race, tuned)
            progress("Testing the finalists on what was held out")
            self._measure, defaults = tuned.measure, self._space.defaults.spec
            tested = self._test([*finalists, defaults], max(self._budget, self._batches.seconds_spent + kept))
        return Tuning(self._database, self.name, finalists, defaults, tuned, tested)

    def _search(self, race: Race, deadline: float, progress: Callable[[str], None]) -> Scores:
        """No batch waits for another. Settings enter when the last have been judged, or when the workers need more."""
        batches = self._batches
        while True:
            scores, left = self._scores(self._tuning), deadline - batches.seconds_spent
            if left > 0:
                if not race.has_newcomers(scores) or batches.is_running_dry():
                    race.enter(scores, max(_NEWCOMERS, batches.slots() // 2))
                for missing in scores.missing(race.next_depths(scores, batches.busy)):
                    batches.start(missing)
                leader = "".join(f"; {spec} leads" for spec in race.ranking(scores)[:1])
                progress(f"{len(race.points):,} of {plural(self._space.size, 'setting')}{leader}")
            if not batches.busy and (left <= 0 or race.is_exhausted):
                return scores
            batches.wait(deadline, until_dry=left > 0 and not race.is_exhausted)

    def _finalists(self, race: Race, scores: Scores) -> list[str]:
        if not (ranking := race.ranking(scores)):
            raise UsageError(
                "the budget ended before any setting could be judged; "
                f"go on with --name {self.name} and a larger --budget, or start again with a lower --time-limit"
            )
        if not any(map(scores.has_answer, [*ranking, self._space.defaults.spec])):
            cause = "counted its nodes and found an answer" if scores.measure is EXPANDED else "found a solution"
            raise UsageError(f"no setting {cause}; `puzzlemill history --search {self.name}` shows how the runs ended")
        return ranking[:_FINALISTS]

    def _test(self, specs: Sequence[str], deadline: float) -> Scores:
        """They share a batch, so that their times can be compared."""
        batches = self._batches
        while True:
            scores = self._scores(self._holdout)
            wanted = {spec: self._holdout.count for spec in specs if spec not in batches.busy}
            for missing in scores.missing(wanted) if batches.seconds_spent < deadline else ():
                batches.start(missing)
            if not batches.busy:
                return scores
            batches.wait(deadline)

    def _scores(self, instances: Instances) -> Scores:
        runs = self._batches.runs()
        if runs["read_best"].any():
            raise UsageError("a solver that reads run.best can't be tuned: it would profit from other settings' runs")
        measure = self._measure or self._tuning.among(runs).measure_named(None)
        return Scores(self._database, instances, runs, measure, self._effort)

    def _settings_tried(self) -> dict[str, Point]:
        """Those of the batches that already have this name. Raises `UsageError` unless they are of this tuning."""
        runs, space = self._batches.runs(), self._space
        solvers = self._batches.solvers_of(runs).values()
        points = {each.spec: point for each in solvers if (point := space.point_of(each.spec, each.params))}

        def is_ours(solver: StoredSolver) -> bool:
            ours = space.setting(points[solver.spec]) if solver.spec in points else space.defaults
            return (solver.spec, solver.version) == (ours.spec, ours.version)

        differences = {
            "other puzzles, or another --seed or --holdout": len(runs)
            != len(self._tuning.among(runs)) + len(self._holdout.among(runs)),
            "other settings, or another version of the solver": not all(map(is_ours, solvers)),
            "other limits": self._batches.have_other_limits(),
        }
        for difference in filter(differences.get, differences):
            raise UsageError(f"the batches named {self.name} have {difference}; choose another --name")
        return points


def _of_one_family(intake: Intake, fitting: Sequence[str]) -> list[Source]:
    sources = [source for source in intake if source.puzzle.family in fitting]
    if not sources:
        raise intake.why_nothing()
    intake.close()
    if len(families := sorted({source.puzzle.family for source in sources})) > 1:
        raise UsageError(f"tune on one family at a time; these puzzles are of {' and '.join(families)}")
    if skipped := intake.families.total() - len(sources):
        events.warning(f"The solver does not fit {plural(skipped, 'puzzle')}, of other families than {families[0]}.")
    return sources


def _share(value: Any) -> float:
    if not 0 <= (share := options.number(value)) < 1:
        raise UsageError(f"{value!r} is not a share from 0 to below 1, such as 0.3")
    return share


_OWN: dict[str, options.Parser[Any]] = {"measure": options.one_of(MEASURES), "effort": parse_seconds, "holdout": _share}
"""The options that a batch does not have."""
