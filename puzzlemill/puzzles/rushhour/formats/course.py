"""The course CSV `car,orientation,col,row,length`, counted from 1 at the top left."""

from puzzlemill.core.format import Format
from puzzlemill.puzzles.rushhour.formats.car_table import CarTable
from puzzlemill.puzzles.rushhour.writer import write_course


def _axes(columns: list[str]) -> tuple[str, str] | None:
    return ("col", "row") if "col" in columns and "row" in columns else None


_TABLE = CarTable(axes=_axes, y_up=False)
FORMAT = Format(name="course", fit=_TABLE.fit, read=_TABLE.read, write=write_course, ending=".csv")
