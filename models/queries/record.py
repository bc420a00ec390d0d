"""What every public record has in common."""

from collections.abc import Iterator, Mapping
from dataclasses import fields
from datetime import datetime
from typing import Any


class Record(Mapping[str, Any]):
    """The base of a frozen dataclass whose fields are those of `--format jsonl`.

    `record.status` and `record["status"]` are the same. Fields may be added, but never removed or changed.
    """

    @classmethod
    def field_names(cls) -> list[str]:
        return [field.name for field in fields(cls)]  # type: ignore[arg-type]

    def as_dict(self) -> dict[str, Any]:
        return vars(self).copy()

    def __getitem__(self, name: str) -> Any:
        own = vars(self)
        return own[name] if name in own else self.as_dict()[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.as_dict())

    def __len__(self) -> int:
        return len(self.as_dict())


class FlatRecord(Record):
    """A record whose `as_dict` spreads a mapping, such as the counts by status, over fields of their own."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name not in self:
            raise AttributeError(f"{type(self).__name__} has no field {name!r}")
        return self[name]

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self]

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{name}={value!r}' for name, value in self.as_dict().items())})"


def timestamp(moment: datetime) -> str:
    return moment.isoformat(timespec="milliseconds")
