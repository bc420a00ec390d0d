"""How a tuning ends: its finalists, their test against the defaults, and the table."""

import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile

import numpy as np

from puzzlemill.analysis.comparison import Comparison, comparison_of
from puzzlemill.analysis.comparison_sides import Side
from puzzlemill.analysis.text_table import NO_ANSWER, Number, Phrase, TextTable
from puzzlemill.client.listing import Listing, Record
from puzzlemill.client.tuning.instances import Scores
from puzzlemill.core.units import count_text, plural
from puzzlemill.models.db.database import Database


@dataclass(frozen=True, kw_only=True, eq=False)
class Finalist(Record):
    """One of the best settings, or the defaults. A median is None if it falls among runs without an answer."""

    solver: str
    trials: int
    """The runs that it was tuned on or, with an effort, the rounds of restarts."""
    median: float | None
    holdout_trials: int
    holdout_median: float | None
    p_value: float | None
    """Against the defaults, on what was held out."""
    is_default: bool
    measure: str


class Tuning(Listing[Finalist]):
    """The finalists and the defaults. The first is the `solver` to use."""

    def __init__(
        self, database: Database, name: str, finalists: Sequence[str], defaults: str, tuned: Scores, tested: Scores
    ) -> None:
        """The finalists keep their order, so that what was held out tests a winner and does not pick one."""
        self.name, self._tuned, self._tested = name, tuned, tested
        rivals = [spec for spec in finalists if spec != defaults]
        tests = {spec: _test(database, tested, spec, defaults) for spec in rivals}
        ahead = list(takewhile(lambda spec: spec != defaults and self._beats(spec, defaults), finalists))
        rows = [
            Finalist(
                solver=spec,
                trials=tuned.trials(spec),
                median=tuned.median(spec),
                holdout_trials=tested.trials(spec),
                holdout_median=tested.median(spec),
                p_value=test.p_value if (test := tests.get(spec)) else None,
                is_default=spec == defaults,
                measure=tuned.measure.name,
            )
            for spec in dict.fromkeys([*ahead, defaults, *rivals])
        ]
        super().__init__(Finalist.field_names(), lambda: rows)
        self.solver = rows[0].solver
        self.comparison = tests[rivals[0]] if rivals else None
        """Of the best setting other than the defaults with the defaults, on what was held out."""

    def notes(self) -> Iterator[str]:
        """What was tuned and tested on, the verdict, and the option to use."""
        tuned, tested = self._tuned.instances, self._tested.instances
        settings = plural(len(set(self._tuned.runs["setting"])), "setting")
        yield f"Tuning {self.name}: tried {settings} on {plural(len(tuned.puzzles), 'puzzle')}."
        if not tested.count:
            yield "Nothing was held out, so the result is not tested. Add puzzles, and give --holdout a share of them."
        elif tested.puzzles.keys() == tuned.puzzles.keys():
            yield "Held out: only new seeds. The result may not hold for other puzzles."
        else:
            yield f"Held out: {plural(len(tested.puzzles), 'other puzzle')}{', with new seeds' * tested.randomised}."
        if any(row.holdout_trials < tested.count for row in self):
            yield "The budget ended before the test did. A larger --budget goes on with it."
        if self.comparison:
            yield self.comparison.verdict
            yield from self.comparison.caveats
        if next(iter(self)).is_default:
            yield "No setting was shown to beat the defaults."
        yield f"Use: --solver {shlex.quote(self.solver)}"

    def table(self, rows: Sequence[Finalist]) -> TextTable:
        measure = self._tuned.measure

        def median(value: float | None, trials: int) -> str:
            return NO_ANSWER if value is None and trials else measure.text(value)

        return TextTable(
            [
                [
                    Phrase("Solver", row.solver + " (defaults)" * row.is_default),
                    Number("Trials", count_text(row.trials)),
                    Number(f"Median {measure.noun}", median(row.median, row.trials)),
                    Number("Held out", median(row.holdout_median, row.holdout_trials)),
                    Number(
                        "p", "" if row.p_value is None else f"{row.p_value:.2g}" if row.p_value >= 0.001 else "< 0.001"
                    ),
                ]
                for row in rows
            ]
        )

    def _beats(self, spec: str, defaults: str) -> bool:
        """On what it was tuned on, and on whatever was held out."""
        tuned, tested = (scores.losses(spec, defaults) for scores in (self._tuned, self._tested))
        return all(losses.mean() < 0 for losses in (tuned, tested) if len(losses))


def _test(database: Database, scores: Scores, *specs: str) -> Comparison | None:
    if not len(scores.losses(*specs)):
        return None
    runs = scores.runs
    a, b = (
        Side(name=spec, column="solver_id", ids=np.unique(runs["solver_id"][runs["setting"] == spec]).tolist())
        for spec in specs
    )
    return comparison_of(database, runs, (a, b), scores.measure.name, None, scores.effort)
