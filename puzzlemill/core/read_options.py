"""The options with which puzzle files are read."""

from dataclasses import dataclass, fields
from typing import Any, Self

from puzzlemill.core.errors import UsageError
from puzzlemill.core.units import parse_size


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """What a file may leave open. Each field is the command-line option of that name.

    Those after `size` are declared by a family, as a `ReadingOption`. A wrong type raises `UsageError`.
    """

    family: str | None = None
    input_format: str | None = None
    size: tuple[int, int] | None = None
    """Rows and columns. Text such as `3x4` is converted."""
    red: str | None = None
    """The name of the red car."""
    goal: str | None = None
    """For tiles: the name of a goal, or a board."""
    split: str | None = None
    """For Bloxorz: `upright` reads every split button as one that needs the block upright."""

    @classmethod
    def of(cls, **keywords: Any) -> Self:
        """From a user's keywords, of which any may be unknown."""
        names = [field.name for field in fields(cls)]
        if unknown := [name for name in keywords if name not in names]:
            raise UsageError(f"there is no option {unknown[0]!r}; files are read with {', '.join(names)}")
        return cls(**keywords)

    def __post_init__(self) -> None:
        given = {name: value for name, value in vars(self).items() if value is not None}
        if "size" in given:
            object.__setattr__(self, "size", parse_size(given.pop("size")))
        for name, value in given.items():
            if not isinstance(value, str):
                raise UsageError(f"{name} must be text, not {type(value).__name__}")
