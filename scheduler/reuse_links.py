"""Carrying `runs.reused_from` into another database, where runs have other ids.

A link travels as a negative number made of the original's batch and position. It becomes an id as soon as that batch
is in the database. Until then, or if the original was pruned, it still marks the run as reused and is shared by the
runs that reused the same work.
"""

import hashlib
from collections.abc import Iterable, Mapping
from typing import Any

from sqlalchemy import Connection, func, select, update
from sqlalchemy.orm import aliased

from puzzlemill.models.tables import Identity, Run

_POSITIONS = 1 << 28
_original = aliased(Run)


class ReuseLinks:
    def __init__(self, source: Connection, theirs: Mapping[int, object], ours: Mapping[Any, int]) -> None:
        """`theirs` gives each source batch's identity, and `ours` the id of each identity in the target."""
        self._codes = {batch: _code(identity) for batch, identity in theirs.items()}
        self._pruned = _code(source.scalar(select(Identity.token)))
        self._here = {_code(identity): batch for identity, batch in ours.items()}

    def portable(self, link: int, batch: int | None, position: int | None) -> int:
        """From a link in the source, and the batch and position of the run that it leads to there, if any."""
        if batch in self._codes and position is not None:
            return -(self._codes[batch] * _POSITIONS + position)
        return link if link < 0 else -(self._pruned * _POSITIONS + link % _POSITIONS)

    def resolve(self, target: Connection, links: Iterable[int]) -> None:
        """Turn into ids those of these stored links whose originals are in the target."""
        for code in {-link // _POSITIONS for link in links} & self._here.keys():
            first = -code * _POSITIONS
            same = (_original.batch_id == self._here[code], _original.status == Run.status)
            original = select(_original.id).where(*same, _original.position == first - Run.reused_from)
            waiting = update(Run).where(Run.reused_from.between(first - _POSITIONS + 1, first))
            target.execute(waiting.values(reused_from=func.coalesce(original.scalar_subquery(), Run.reused_from)))

    def arrive(self, target: Connection, source_batch: int, batch: int) -> None:
        """Note that a batch is now in the target, and resolve the links that waited for it."""
        self._here[self._codes[source_batch]] = batch
        self.resolve(target, [self.portable(0, source_batch, 0)])


def _code(identity: object) -> int:
    """Small enough that a link is exact as a float too."""
    return 1 + int.from_bytes(hashlib.blake2b(str(identity).encode(), digest_size=3).digest())
