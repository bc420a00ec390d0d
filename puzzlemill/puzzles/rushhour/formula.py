"""Clauses over Boolean variables and the order of times, as a CP-SAT model.

A literal is a variable's index, and `~` negates it, just as in CP-SAT's own format. Writing that format directly is
several times as fast as making an object for each variable and constraint.
"""

from collections.abc import Sequence
from itertools import pairwise, product

from ortools.sat.python import cp_model

Literal = int
Time = int
"""The index of an integer variable."""
Values = Sequence[int]
"""A solution: the value of each variable."""

TRUE, FALSE = 0, ~0


def constant(value: bool) -> Literal:
    return TRUE if value else FALSE


def holds(literal: Literal, values: Values) -> bool:
    return bool(values[literal]) if literal >= 0 else not values[~literal]


class Formula:
    def __init__(self, horizon: int) -> None:
        self._time = f"variables {{ domain: [0, {horizon}] }}"
        self._variables = ["variables { domain: [1, 1] }"]
        self._constraints: list[str] = []

    def new_literal(self) -> Literal:
        self._variables.append("variables { domain: [0, 1] }")
        return len(self._variables) - 1

    def new_time(self) -> Time:
        self._variables.append(self._time)
        return len(self._variables) - 1

    def require_any(self, *literals: Literal) -> None:
        if TRUE not in literals:
            kept = [literal for literal in literals if literal != FALSE]
            self._constraints.append(f"constraints {{ bool_or {{ literals: {kept} }} }}")

    def require_order(self, first: Time, second: Time, *, gap: int = 1, only_if: Literal = TRUE) -> None:
        linear = f"linear {{ vars: [{second}, {first}] coeffs: [1, -1] domain: [{gap}, {cp_model.INT32_MAX}] }}"
        condition = "" if only_if == TRUE else f"enforcement_literal: {only_if}"
        self._constraints.append(f"constraints {{ {condition} {linear} }}")

    def all_of(self, *literals: Literal) -> Literal:
        """A literal that implies each of these."""
        if FALSE in literals:
            return FALSE
        kept = [literal for literal in literals if literal != TRUE]
        if len(kept) < 2:
            return kept[0] if kept else TRUE
        every = self.new_literal()
        self._constraints.append(f"constraints {{ enforcement_literal: {every} bool_and {{ literals: {kept} }} }}")
        return every

    def unary_sum(self, one: Sequence[Literal], other: Sequence[Literal], *, most: int) -> list[Literal]:
        """A number in unary is a list whose first so many literals hold. The result is at least the sum, or `most`."""
        total = [self.new_literal() for _ in range(min(len(one) + len(other), most))]
        for lower, higher in pairwise(total):
            self.require_any(lower, ~higher)
        for (count, reached), (more, also_reached) in product(enumerate([TRUE, *one]), enumerate([TRUE, *other])):
            if 0 < count + more <= len(total):
                self.require_any(~reached, ~also_reached, total[count + more - 1])
        return total

    def minimizing(self, literals: Sequence[Literal]) -> cp_model.CpModel:
        """The model in which as few as possible of these are to hold. None may be negated."""
        objective = f"objective {{ vars: {list(literals)} coeffs: {[1] * len(literals)} }}"
        model = cp_model.CpModel()
        if not model.proto.parse_text_format("\n".join([*self._variables, *self._constraints, objective])):
            raise RuntimeError("CP-SAT could not read the model")
        return model
