"""What a query returns."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from types import NoneType
from typing import TYPE_CHECKING, Generic, TypeVar

from puzzlemill.models.queries.record import Record

if TYPE_CHECKING:
    import pandas

Item = TypeVar("Item", bound=Record, covariant=True)


class Listing(Generic[Item]):
    """Records, streamed from the database each time that you iterate."""

    def __init__(self, fields: Sequence[str], read: Callable[[], Iterable[Item]]) -> None:
        self.fields, self._read = list(fields), read

    def __iter__(self) -> Iterator[Item]:
        return iter(self._read())

    def __repr__(self) -> str:
        return f"<Listing of {', '.join(self.fields)}; use list(...) or .dataframe()>"

    def dataframe(self) -> "pandas.DataFrame":
        """A row for each record, and a column for each field."""
        import pandas

        rows = [record.as_dict() for record in self]
        frame = pandas.DataFrame(rows, columns=self.fields)
        for name in self.fields:
            values = [row[name] for row in rows]
            if set(map(type, values)) == {int, NoneType}:  # As floats, a length would be 21.0 and a large seed wrong.
                frame[name] = pandas.array(values, dtype="Int64")
        return frame
