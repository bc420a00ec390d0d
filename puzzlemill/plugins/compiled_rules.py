"""The plain rules of a family with `compiled=True`: the user's own functions, run uncompiled. They verify solutions."""

from collections.abc import Iterable
from functools import cached_property
from inspect import isfunction
from typing import Any, ClassVar

import numpy as np

from puzzlemill.core.errors import IllegalMoveError
from puzzlemill.core.puzzle.family import ArrayForm
from puzzlemill.plugins.arrays import board_of, read_only, uncompiled
from puzzlemill.plugins.guards import guarded, mistake_in
from puzzlemill.plugins.plain_rules import MAX_BRANCHING, PlainRules, check_spelling


class CompiledRules(PlainRules):
    """The user's class has `moves`, `play(state, move)` and `is_goal(state)`. Outside those, a state is `bytes`."""

    moves: ClassVar[Any] = None

    def legal_moves(self, state: bytes) -> list[str]:
        return [name for move, name in enumerate(self.moves) if self._played(state, move) is not None]

    def apply(self, state: bytes, move: str) -> bytes:
        if move not in self.moves or (after := self._played(state, self.moves.index(move))) is None:
            raise IllegalMoveError("it is not among the legal moves")
        return after

    def check_move(self, state: bytes, move: str) -> None:
        """`apply` refuses what is not legal."""

    def is_goal(self, state: bytes) -> bool:
        return self._ask("is_goal", read_only(state))

    def name_moves(self, codes: Iterable[int]) -> list[str]:
        return [self.moves[code] for code in codes]

    @cached_property
    def as_board(self) -> tuple[Any, ...]:
        """What the user's functions get as `self`."""
        return board_of(self, self.array_form())

    def array_form(self) -> ArrayForm:
        """From what the user's classes define, and not what Puzzlemill puts over or under them."""
        unwrapped = (each for each in reversed(type(self).__mro__) if "own_class" not in vars(each))
        theirs = (vars(each) for each in unwrapped if each not in CompiledRules.__mro__)
        members = {name: member for each in theirs for name, member in each.items()}
        fields = {name: each for name, each in (members | vars(self)).items() if not name.startswith("_")}
        fields.pop("as_board", None)
        methods = [(name, each) for name, each in members.items() if isfunction(each) and not name.startswith("__")]
        return ArrayForm(fields=fields, methods=tuple(methods), state_of=bytes)

    def check_start(self) -> None:
        try:
            vars(self)["start"] = bytes(iter(self.start))
        except (TypeError, ValueError):
            vars(self)["start"] = None
        if not (isinstance(self.start, bytes) and self.start):
            raise mistake_in(self.own_class.__init__, "must set `start` to a list of numbers from 0 to 255")
        moves = list(self.moves) if isinstance(self.moves, Iterable) else []
        if (
            not 0
            < len(moves)
            == len({check_spelling(self.own_class.__init__, move) for move in moves})
            <= MAX_BRANCHING
        ):
            raise mistake_in(self.own_class.__init__, f"or its class must set `moves` to 1 to {MAX_BRANCHING:,} names")
        vars(self)["moves"] = moves

    def _played(self, state: bytes, move: int) -> bytes | None:
        numbers = read_only(state).copy()
        if not self._ask("play", numbers, move):
            return None
        if wrong := [number for number in numbers.tolist() if not 0 <= number <= 255]:
            raise mistake_in(self.own_class.play, f"put {wrong[0]} in a state, which holds numbers from 0 to 255")
        return bytes(numbers.tolist())

    def _ask(self, method: str, *arguments: Any) -> bool:
        function = guarded(getattr(type(self.as_board), method), (bool, np.bool_), "True or False")
        return bool(uncompiled(function, self.as_board, *arguments))
