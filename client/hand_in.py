"""The best solutions of a batch or of the whole history, as files to hand in."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from puzzlemill.core.errors import UsageError
from puzzlemill.core.system import events
from puzzlemill.core.units import plural
from puzzlemill.models.db.database import Database
from puzzlemill.models.queries.best import BestRun, with_puzzles
from puzzlemill.solutions.file_names import Place, file_stems
from puzzlemill.solutions.notation import OUR_NOTATION, notations_of
from puzzlemill.worker.process.repeat import NotRepeatableError, moves_of


@dataclass(frozen=True, kw_only=True)
class SolutionFiles:
    texts: dict[str, str]
    """By file name."""
    unsolved: int
    """Puzzles without a solution."""
    failed: int
    """Solutions whose moves could not be repeated."""


def solution_files(database: Database, found: Sequence[BestRun], form: str) -> SolutionFiles:
    """Each puzzle's shortest solution, in the notation `form` or, where its family has none such, in ours."""
    stems = file_stems([Place(best.path, best.number) for best in found])
    stem_of = {best: stem for best, stem in zip(found, stems, strict=True) if best.run}
    texts, lacking = {}, Counter[str]()
    for stem, (record, puzzle) in zip(stem_of.values(), with_puzzles(database, list(stem_of)), strict=True):
        if puzzle is None:
            raise UsageError(f"run {record.run} is of the family {record.family}; name its file with --plugin")
        notations = {notation.name: notation for notation in notations_of(puzzle)}
        notation = notations.get(form, notations[OUR_NOTATION])
        lacking[puzzle.family] += form not in notations
        try:
            texts[stem + notation.suffix] = notation.write(puzzle, moves_of(record, puzzle) or [])
        except NotRepeatableError as error:
            events.error(f"{error}.")
    for family, count in (+lacking).items():
        events.warning(f"{family} has no {form} form, so {plural(count, 'solution')} went out as {OUR_NOTATION}.")
    return SolutionFiles(texts=texts, unsolved=len(found) - len(stem_of), failed=len(stem_of) - len(texts))
