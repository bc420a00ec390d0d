"""The course CSV `car, orientation, "x,y", length`, counted from 1 at the bottom left; vertical cars extend upward.

Real files headed `row,col`, in that order, hold x and y too. The `course` format fits those equally well, so the
reading that gives a legal board is taken.
"""

from puzzlemill.core.format import Format
from puzzlemill.puzzles.rushhour.formats.car_table import CarTable
from puzzlemill.puzzles.rushhour.writer import write_course_xy


def _axes(columns: list[str]) -> tuple[str, str] | None:
    if "x" in columns and "y" in columns:
        return "x", "y"
    if "row" in columns and "col" in columns[columns.index("row") :]:
        return "row", "col"
    return None


_TABLE = CarTable(axes=_axes, y_up=True)
FORMAT = Format(name="course-xy", fit=_TABLE.fit, read=_TABLE.read, write=write_course_xy, ending=".csv")
