"""A puzzle as the database has it, for an experiment file whose puzzles are in no other file."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from puzzlemill.core import registry
from puzzlemill.core.errors import UsageError
from puzzlemill.core.rules import digest_of
from puzzlemill.reading import Source

FORMAT = "experiment"
"""That of a source which came from such a puzzle."""
_CHECK_DIGITS = 8


@dataclass(frozen=True, kw_only=True)
class StoredPuzzle:
    source: str
    index: int
    name: str | None = None
    family: str
    content: str
    labels: str = ""

    def as_dict(self) -> dict[str, Any]:
        """With a checksum, because `Rules.decode` trusts what it is given."""
        return {name: value for name, value in vars(self).items() if value} | {"check": self._check}

    @classmethod
    def parse(cls, written: Any) -> Self:
        """The inverse of `as_dict`. Raises `UsageError`."""
        if isinstance(written, Mapping):
            given = {name: value for name, value in written.items() if name != "check"}
            if {"source", "index", "family", "content"} <= given.keys() <= cls.__annotations__.keys():
                puzzle = cls(**given)
                if written.get("check") == puzzle._check:
                    return puzzle
        raise UsageError("only `puzzlemill experiment` writes these, and this one is edited; use paths or boards")

    def as_source(self) -> Source:
        puzzle = registry.decode(self.family, self.content, self.labels)
        return Source(puzzle=puzzle, path=self.source, index=self.index, name=self.name, format=FORMAT)

    @property
    def _check(self) -> str:
        return digest_of(self.family, ascii(list(vars(self).values())))[:_CHECK_DIGITS]
