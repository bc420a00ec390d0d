"""Pancakes under the first rules: any two or more may be flipped."""

import puzzlemill


@puzzlemill.family("pancakes")
class Pancakes:
    """A state is the pancakes' sizes from the top down. The move "3" flips the top three."""

    def __init__(self, sizes):
        if sorted(sizes) != list(range(1, len(sizes) + 1)):
            raise ValueError(f"the stack {sizes} must have each size from 1 to {len(sizes)} once")
        self.start = tuple(sizes)

    @classmethod
    def read(cls, text):
        """Each line such as `pancakes=3-1-2` is a puzzle, and other lines are comments."""
        for line in text.splitlines():
            if line.startswith("pancakes="):
                yield cls([int(size) for size in line.removeprefix("pancakes=").split("-")])

    def legal_moves(self, state):
        return [str(count) for count in range(2, len(state) + 1)]

    def apply(self, state, move):
        return state[: int(move)][::-1] + state[int(move) :]

    def is_goal(self, state):
        return state == tuple(sorted(state))
