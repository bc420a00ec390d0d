"""What figures leave out, and the user should know of: results under other rules, and false proofs."""

from sqlalchemy import select

from puzzlemill.core.solving.result import CONTRADICTION
from puzzlemill.core.units import plural
from puzzlemill.models.db.database import Database
from puzzlemill.models.queries.filters import Filters, conditions, rules_in_force, submitted_rules
from puzzlemill.models.tables import RunRow

_MOST_NAMED = 5


def cautions(database: Database, filters: Filters) -> list[str]:
    """A sentence for each."""
    return [*_other_rules(database, filters), *_false_proofs(database, filters)]


def false_proof_note(run: int, error: str) -> str:
    return f"The proof of run {run} does not count: {error}."


def _other_rules(database: Database, filters: Filters) -> list[str]:
    notes, everywhere = [], submitted_rules(database, Filters())
    for family, used in rules_in_force(database, filters).items():
        others = [each for each in everywhere if each.family == family and each.label != used.label]
        if others and family in (filters.families or [family]):
            notes.append(
                f"Results under other rules of {family} are left out, such as those of batch {others[-1].batch}. "
                f"These are under the rules of batch {used.batch} ({used.label})."
            )
    return notes


def _false_proofs(database: Database, filters: Filters) -> list[str]:
    failed = select(RunRow.id, RunRow.error).where(RunRow.error.is_not(None))  # These have an index of their own.
    query = failed.where(*conditions(database, filters), RunRow.error.startswith(CONTRADICTION))
    notes = [false_proof_note(run, str(error)) for run, error in database.rows(query.order_by(RunRow.id + 0))]
    if len(notes) > _MOST_NAMED:
        notes[_MOST_NAMED:] = [f"The same goes for {plural(len(notes) - _MOST_NAMED, 'more run')}."]
    return notes
