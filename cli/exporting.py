"""Writing the best solutions of a batch into a folder."""

from collections import Counter
from pathlib import Path

from puzzlemill.cli.files import write_files
from puzzlemill.cli.terminal import note
from puzzlemill.models.db.database import Database
from puzzlemill.models.queries.batch_solutions import best_runs, with_puzzles
from puzzlemill.worker.process.repeat import NotRepeatableError, moves_of

from puzzlemill.core.errors import UsageError
from puzzlemill.core.units import plural
from puzzlemill.solutions.file_names import Place, file_stems
from puzzlemill.solutions.notation import OUR_NOTATION, notations_of


def export_batch(database: Database, batch: int, folder: Path, form: str, force: bool) -> bool:
    """Whether there were solutions, and each could be written."""
    if folder.exists() and not folder.is_dir():
        raise UsageError(f"{folder} is a file; name a folder")
    found = best_runs(database, batch)
    stems = file_stems([Place(best.path, best.number) for best in found])
    stem_of = {best.run: stem for best, stem in zip(found, stems, strict=True) if best.run}
    contents, lacking = {}, Counter[str]()
    for record, puzzle in with_puzzles(database, list(stem_of)):
        notations = {notation.name: notation for notation in notations_of(puzzle)}
        notation = notations.get(form, notations[OUR_NOTATION])
        lacking[puzzle.family] += form not in notations
        try:
            text = notation.write(puzzle, moves_of(record, puzzle) or [])
        except NotRepeatableError as error:
            note(f"{error}.", "red")
        else:
            contents[folder / (stem_of[record["run"] or 0] + notation.suffix)] = text.encode()
    write_files(contents, force)
    for family, count in (+lacking).items():
        note(f"{family} has no {form} form, so {plural(count, 'solution')} went out as {OUR_NOTATION}.", "yellow")
    unsolved = f"; no solution for {plural(len(found) - len(stem_of), 'puzzle')}" if len(found) > len(stem_of) else ""
    note(f"Wrote {plural(len(contents), 'solution')} of batch {batch} to {folder}{unsolved}.")
    return 0 < len(contents) == len(stem_of)
