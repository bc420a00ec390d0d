"""A batch's table and replays, cut to a bounded size."""

from dataclasses import dataclass
from itertools import islice

from puzzlemill import drawing
from puzzlemill.analysis.labels import spelled_out, stored_solvers
from puzzlemill.analysis.table_order import Order, sources_in_order
from puzzlemill.models.db.database import Database
from puzzlemill.models.queries.best import with_puzzles
from puzzlemill.models.queries.history import RunRecord
from puzzlemill.models.queries.result_table import SourceResults, batch_specs, result_lines

_AS_READ = Order("")
_MOST_COLUMNS = 24
_MOST_CELLS = 5000
LONGEST_REPLAY = 10_000
_REPLAY_BYTES = 1_500_000


@dataclass(frozen=True, kw_only=True)
class Table:
    specs: dict[str, str]
    """Each with its name in the table."""
    solvers: int
    """How many the batch has; `specs` may be fewer."""
    lines: list[SourceResults]
    offset: int
    page_size: int


@dataclass(frozen=True, kw_only=True)
class EmbeddedReplay:
    record: RunRecord
    optimal: bool
    player: str
    """HTML."""


def solver_names(database: Database, batch: int) -> dict[str, str]:
    """By spec, the names that the batch's figures use: `cut:divider=10` beside `cut:divider=2`."""
    specs = batch_specs(database, batch)
    names = spelled_out([each for each in stored_solvers(database).values() if each.spec in specs])
    return {spec: names[spec] for spec in specs}


def table_of(database: Database, batch: int, most: int, page: int = 1, order: Order = _AS_READ) -> Table:
    """With many solvers, a page has fewer than `most` puzzles."""
    specs = solver_names(database, batch)
    size = min(most, _MOST_CELLS // min(len(specs) or 1, _MOST_COLUMNS))
    offset = (page - 1) * size
    lines = result_lines(database, batch, sources_in_order(database, batch, order, size, offset))
    return Table(
        specs=dict(islice(specs.items(), _MOST_COLUMNS)), solvers=len(specs), lines=lines, offset=offset, page_size=size
    )


def replays_of(database: Database, table: Table, most: int) -> list[EmbeddedReplay]:
    """The best solutions of the table's first puzzles, as far as they fit."""
    bests = [best for line in table.lines if (best := line.best) and (best.length or 0) <= LONGEST_REPLAY][:most]
    replays, room = [], _REPLAY_BYTES
    for best, (record, puzzle) in zip(bests, with_puzzles(database, bests), strict=True):
        if puzzle and record.moves is not None:
            player = drawing.player_html(puzzle, record.moves)
            if (size := len(player.encode())) <= room:
                room -= size
                replays.append(EmbeddedReplay(record=record, optimal=best.optimal, player=player))
    return replays
