"""The client's queries, and the checking of the batches and filters that they are given."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from puzzlemill.analysis.measures import MEASURES
from puzzlemill.client import options
from puzzlemill.client.batch import Batch
from puzzlemill.client.hand_in import SolutionFiles, solution_files
from puzzlemill.client.listing import Listing
from puzzlemill.client.run import StoredRun
from puzzlemill.client.services import load_addons
from puzzlemill.core import registry
from puzzlemill.core.errors import UsageError, suggestion
from puzzlemill.core.puzzle.rules import Puzzle
from puzzlemill.core.solving.result import Status, StoppedBy
from puzzlemill.core.system import events
from puzzlemill.core.units import parse_seconds
from puzzlemill.models.db.database import Database
from puzzlemill.models.queries import best, history
from puzzlemill.models.queries.batch_inputs import batch_row
from puzzlemill.models.queries.batches import (
    Iteration,
    Progress,
    batches_named,
    count_batches,
    find_batch,
    history_mark,
    iterations_of,
    newest_batches,
)
from puzzlemill.models.queries.cautions import cautions
from puzzlemill.models.queries.filters import Filters, batch_names, misspelling, stored_families
from puzzlemill.models.queries.solver_totals import SolverTally, by_solver, solver_order

if TYPE_CHECKING:  # These need NumPy, which no other query should wait for.
    from puzzlemill.analysis.comparison import Comparison
    from puzzlemill.analysis.comparison_sides import Side
    from puzzlemill.analysis.forecast import Forecast
    from puzzlemill.analysis.marks import EntrantMark, MarkSheet
    from puzzlemill.analysis.stats import Stats
    from puzzlemill.analysis.summary import Selection
    from puzzlemill.client.figures import Figures


BatchReference = int | str | Batch
"""An id, a name, `last`, or a handle."""


class History:
    """Everything that only reads the database.

    The queries take the filters `batch`, `family`, `solver`, `status`, `stopped_by`, `source` and `puzzle_hash`, each
    one value or several, and `since` and `search`. A `limit` of None or 0 means all.
    """

    def __init__(self, database: Database) -> None:
        self.database, self.location = database, str(database)

    def stored_run(self, run: int | str) -> StoredRun:
        """By its id, or `last`."""
        if run == "last":
            run = next((record.run for record in self.history(limit=1)), None) or 0
            if not run:
                raise UsageError(f"there is no run yet in {self.location}")
        number = options.checked("run", options.whole(1), run)
        record, puzzle = history.find_run(self.database, number)
        return StoredRun(id=number, record=record, puzzle=puzzle, database=self.database)

    def run(self, run: int | str, *, plugins: Any = ()) -> tuple[history.RunRecord, Puzzle | None]:
        """A run's record with all its moves, and its puzzle if its family is loaded."""
        load_addons(plugins=plugins)
        found = self.stored_run(run).with_moves()
        return found.record, found.puzzle

    def running(self, batches: Sequence[int], most: int) -> list[tuple[history.RunRecord, Iteration | None]]:
        """The batches' running runs that have found something. A split run comes with its iteration."""
        runs = history.running_with_findings(self.database, batches, most)
        iterations = iterations_of(self.database, [run.run for run in runs])
        return [(run, iterations.get(run.run)) for run in runs]

    def batches(
        self, *, limit: int | None = None, before: int | None = None, search: str | None = None
    ) -> Listing[Progress]:
        """How far each batch has come, newest first. `before` is an id, and `search` is as for runs."""
        most = options.limit(limit)
        return Listing(Progress.field_names(), lambda: newest_batches(self.database, most, before, search))

    def count_batches(self, search: str | None = None) -> int:
        return count_batches(self.database, search)

    def history(
        self, *, sort: str = "newest", limit: int | None = None, offset: int = 0, **filters: Any
    ) -> Listing[history.RunRecord]:
        """A record for each run."""
        which, order = self._filters(**filters), options.checked("sort", options.one_of(history.ORDERS), sort)
        most, skipped = options.limit(limit), options.checked("offset", options.whole(0), offset)
        return Listing(
            history.RunRecord.field_names(),
            lambda: history.records(self.database, which, sort=order, limit=most, offset=skipped),
        )

    def count(self, **filters: Any) -> int:
        """How many runs `history` would list."""
        return history.count_runs(self.database, self._filters(**filters))

    def best(self, *, limit: int | None = None, offset: int = 0, **filters: Any) -> Listing[best.Best]:
        """Each puzzle's shortest solution, and whether it is proved."""
        which = self._filters(**filters)
        most, skipped = options.limit(limit), options.checked("offset", options.whole(0), offset)
        return Listing(best.Best.field_names(), lambda: best.best(self.database, self._cautioned(which), most, skipped))

    def stats(self, *, by: str | Iterable[str] = (), measure: str | None = None, **filters: Any) -> "Listing[Stats]":
        """Figures for each solver, or for each group of the `by`s, which may be solvers' parameters."""
        from puzzlemill.analysis.stats import Stats, check_keys, stats

        names = list(dict.fromkeys(options.checked("by", options.one_or_many(options.text), by) or ["solver"]))
        which, fields, chosen = self._filters(**filters), Stats.field_names(), _measure(measure)
        check_keys(self.database, names, fields)
        return Listing(
            list(dict.fromkeys([*names, *fields])), lambda: stats(self.database, self._cautioned(which), names, chosen)
        )

    def compare(
        self,
        a: BatchReference,
        b: BatchReference,
        *,
        measure: str | None = None,
        puzzle: str | None = None,
        effort: float | str | None = None,
        limit: int | None = None,
        **filters: Any,
    ) -> "Comparison":
        """Two solvers, or two batches, on the puzzles that both ran. `limit` is the most differences to list.

        With `effort`, a side is judged by the best length of as many restarts as fit in that CPU time.
        """
        from puzzlemill.analysis.comparison import compare

        which = self._filters(**filters)
        only = None if puzzle is None else options.checked("puzzle", options.text, puzzle)
        seconds = None if effort is None else options.checked("effort", parse_seconds, effort)
        if seconds and measure not in (None, "length"):
            raise UsageError(f"--effort compares lengths at equal CPU time, so it can't go with --measure {measure}")
        which, sides = self._compared(which, a, b)
        which, most = self._cautioned(which), options.limit(limit)
        return compare(self.database, which, *sides, most, measure=_measure(measure), puzzle=only, effort=seconds)

    def forecast(
        self, *, target: int | None = None, confidence: float = 0.95, slots: Any = (1, 8, 64), **filters: Any
    ) -> "Listing[Forecast]":
        """For each puzzle and randomised solver, what it takes to reach the `target`, or else the best length known."""
        from puzzlemill.analysis.forecast import Forecast, forecasts

        which, sure = self._filters(**filters), options.checked("confidence", options.chance, confidence)
        length = None if target is None else options.checked("target", options.whole(0), target)
        counts = options.checked("slots", options.slot_counts, slots)
        if which.statuses or which.stopped_by:
            events.warning("--status and --stopped-by hide restarts by how they ended, which distorts a forecast.")
        return Listing(
            Forecast.field_names(), lambda: forecasts(self.database, self._cautioned(which), length, sure, counts)
        )

    def marks(
        self,
        *batches: BatchReference | Iterable[BatchReference],
        weight: Any = (),
        grid: bool = False,
        feedback: Any = None,
        force: bool = False,
        plugins: Any = (),
    ) -> "Listing[EntrantMark]":
        """A row for each entrant, best first. A name means every batch of that name.

        `weight` maps patterns for sources to the worth of their boards. `feedback` is a folder for the entrants' pages.
        """
        from puzzlemill.analysis.marks import EntrantMark, mark_sheet
        from puzzlemill.client.feedback import write_feedback

        pairs = weight.items() if isinstance(weight, Mapping) else weight
        weights = options.checked("weight", options.one_or_many(options.weight), pairs)
        named = {id for given in batches for ids in options.one_or_many(self._batch_ids)(given) for id in ids}
        if not named:
            raise UsageError("name the batches to mark")
        sheet = mark_sheet(self.database, sorted(named), weights)
        for caveat in sheet.caveats():
            events.warning(caveat)
        if feedback is not None:
            load_addons(plugins=plugins)
            folder = Path(options.checked("feedback", options.path, feedback))
            write_feedback(self.database, sheet, folder, options.checked("force", options.flag, force))
        rows = sheet.marks(grid=options.checked("grid", options.flag, grid))
        return Listing(list(rows[0]) if rows else EntrantMark.field_names(), lambda: rows)

    def class_sheet(self, batch: int) -> "MarkSheet | None":
        """The marks of this batch and all others of its name. None if it has no entrants."""
        from puzzlemill.analysis.marks import mark_sheet

        if "plugins_from" not in (row := batch_row(self.database, batch)).request["options"]:
            return None
        return mark_sheet(self.database, sorted({batch, *batches_named(self.database, row.name or "")}), ())

    def figures(self, selection: "Selection") -> "Figures":
        """For a report on the selection's batches."""
        from puzzlemill.client.figures import Figures

        return Figures(self.database, selection)

    def solver_totals(self, **filters: Any) -> list[SolverTally]:
        """A row for each family, solver and status."""
        return by_solver(self.database, self._filters(**filters))

    def solution_files(
        self, form: str, *, by_source: bool, plugins: Sequence[str] = (), **filters: Any
    ) -> SolutionFiles:
        """The shortest solution of each puzzle, or of each source, as a file in the notation `form`."""
        found = best.best_runs(self.database, self._cautioned(self._filters(**filters)), by_source=by_source)
        load_addons(plugins=plugins)
        return solution_files(self.database, found, form)

    def cautions(self, *, compared: tuple[BatchReference, BatchReference] | None = None, **filters: Any) -> list[str]:
        """What `best`, `stats`, exports and the two sides that are `compared` leave out: other rules, false proofs."""
        which = self._filters(**filters)
        return cautions(self.database, self._compared(which, *compared)[0] if compared else which)

    def families(self) -> list[str]:
        """Those that are loaded, then users' families that only the history knows."""
        return list(dict.fromkeys([*registry.family_names(), *stored_families(self.database)]))

    def solver_specs(self) -> list[str]:
        """Every solver that a batch has named."""
        return list(solver_order(self.database))

    def stats_keys(self) -> list[str]:
        """What `stats` can group by."""
        from puzzlemill.analysis.stats import Stats, known_keys

        return known_keys(self.database, Stats.field_names())

    def puzzle_names(self, puzzle_hash: str, most: int) -> list[str]:
        """The first places that a puzzle was read from."""
        return history.names_of(self.database, puzzle_hash, most) if puzzle_hash.isprintable() else []

    def misspelling(self, solver: str) -> str | None:
        """A sentence, if the filter `solver` seems to be misspelled."""
        return misspelling(self.database, solver)

    def mark(self) -> object:
        """A value that changes whenever the history does. None while a batch is under way."""
        return history_mark(self.database)

    def _filters(self, **given: Any) -> Filters:
        parsers: dict[str, tuple[str, options.Parser[Any]]] = {
            "batch": ("batches", options.one_or_many(self._batch_id)),
            "family": ("families", options.one_or_many(options.one_of(self.families()))),
            "solver": ("solvers", options.one_or_many(self._solver)),
            "status": ("statuses", options.one_or_many(options.one_of(list(Status)))),
            "stopped_by": ("stopped_by", options.one_or_many(options.one_of(list(StoppedBy)))),
            "source": ("sources", options.one_or_many(lambda glob: options.text(options.path(glob)))),
            "since": ("since", options.moment),
            "puzzle_hash": ("puzzles", options.one_or_many(options.text)),
            "search": ("search", options.text),
        }
        options.refuse_unknown(given, parsers)
        return Filters(
            **{
                field: options.checked(name, parse, given[name])
                for name, (field, parse) in parsers.items()
                if given.get(name) is not None
            }
        )

    def _compared(self, which: Filters, a: object, b: object) -> "tuple[Filters, tuple[Side, Side]]":
        """The filters and the sides of a comparison. If the sides are batches, their rules are the ones that count."""
        from puzzlemill.analysis.comparison_sides import find_sides

        sides = find_sides(self.database, _reference_text(a), _reference_text(b), which.batches)
        if not which.batches and all(side.column == "batch_id" for side in sides):
            which = replace(which, batches=tuple(batch for side in sides for batch in side.ids))
        return which, sides

    def _cautioned(self, filters: Filters) -> Filters:
        for caution in cautions(self.database, filters):
            events.warning(caution)
        return filters

    def _batch_id(self, reference: object, *, or_half_deleted: bool = False) -> int:
        text = _reference_text(reference)
        try:
            return find_batch(self.database, text, or_half_deleted=or_half_deleted)
        except UsageError as error:
            names = [] if text.isdecimal() or text == "last" else ["last", *batch_names(self.database)]
            raise UsageError(f"{error}{suggestion(text, names)}") from None

    def _batch_ids(self, reference: object) -> list[int]:
        """Here a name means every batch that has it."""
        newest, text = self._batch_id(reference), _reference_text(reference)
        return [newest] if text.isdecimal() or text == "last" else batches_named(self.database, text)

    def _solver(self, value: Any) -> str:
        """A solver that never ran matches nothing. That is no error, but a misspelling is pointed out."""
        spec = options.text(value)
        if doubt := self.misspelling(spec):
            events.warning(doubt)
        return spec


def _reference_text(reference: object) -> str:
    if isinstance(reference, Batch):
        return str(reference.id)
    if isinstance(reference, str):
        return options.text(reference)
    try:
        return str(options.whole(0)(reference))
    except UsageError:
        raise UsageError(f"a batch is an id, a name or `last`, not {reference!r}") from None


def _measure(name: str | None) -> str | None:
    return None if name is None else options.checked("measure", options.one_of(MEASURES), name)
