"""Other ways of writing a solution."""

from puzzlemill.notation import Notation

NOTATIONS: tuple[Notation, ...] = ()
