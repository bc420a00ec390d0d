"""What all charts share: colours, axes, the legend, and saving."""

import io
import math
import threading
import warnings
from collections.abc import Callable, Iterable
from typing import Literal, NamedTuple

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter

from puzzlemill.analysis.group_by import Array
from puzzlemill.analysis.measures import LENGTH, Measure
from puzzlemill.dashboard.markup import clipped

Direction = Literal["x", "y"]
GREY = "#566072"
_WIDE_RANGE = 20
"""Values that differ by more than this factor get a logarithmic axis."""
_UNDATED = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}
_LOCK = threading.Lock()
"""matplotlib's settings and font cache are shared by all threads."""


class SeriesStyle(NamedTuple):
    color: str
    marker: str


_COLOURS = ("#2457c5", "#d55e00", "#009e73", "#a8478f", "#b8860b", "#3aa0d8", "#3b4252", "#8c564b")
LOOKS = tuple(map(SeriesStyle, _COLOURS, "os^DvPX*"))


def render(draw: Callable[[Axes], None], title: str, kind: str) -> bytes:
    """The plot as `svg`, `png` or `pdf`. The same figures give the same bytes."""
    with _LOCK, matplotlib.rc_context(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        _set_style()
        figure = Figure(figsize=(5.4, 3.8), layout="constrained")
        axes = figure.add_subplot()
        figure.suptitle(title, x=0.01, ha="left", fontsize=11, fontweight="bold")
        draw(axes)
        picture = io.BytesIO()
        figure.savefig(picture, format=kind, dpi=200, metadata=_UNDATED.get(kind))
    return picture.getvalue()


def _set_style() -> None:
    """Whatever the user's matplotlibrc says, text is never read as TeX or as mathematics."""
    matplotlib.rcdefaults()
    matplotlib.rc("text", parse_math=False, color="#1b2230")
    matplotlib.rc("svg", hashsalt="puzzlemill")
    matplotlib.rc("pdf", fonttype=42)  # TrueType, since many journals refuse the default, Type 3.
    matplotlib.rc("axes", edgecolor="#aab2c0", grid=True, axisbelow=True)
    matplotlib.rc("axes.spines", top=False, right=False)
    matplotlib.rc("xtick", color="#aab2c0", labelcolor=GREY)
    matplotlib.rc("ytick", color="#aab2c0", labelcolor=GREY)
    matplotlib.rc("grid", color="#e9ecf1")
    matplotlib.rc("lines", linewidth=1.7, markersize=5)


def drawable(values: Array, measure: Measure) -> Array:
    """A logarithmic axis has no 0."""
    return values if measure is LENGTH else np.maximum(values, 1e-6 if measure.is_clock else 1)


def is_wide(values: Array) -> bool:
    known = values[np.isfinite(values)]
    return bool(len(known)) and 0 < known.min() * _WIDE_RANGE < known.max()


def axis_title(measure: Measure) -> str:
    return "Length (moves)" if measure is LENGTH else measure.noun[0].upper() + measure.noun[1:]


def tick_text(measure: Measure) -> Callable[[float], str]:
    return _time_text if measure.is_clock else count_text


def scale(axes: Axes, direction: Direction, text: Callable[[float], str], *, logarithmic: bool) -> None:
    """Call it when the data is drawn, since the ticks depend on its range."""
    axis = axes.xaxis if direction == "x" else axes.yaxis
    if logarithmic:
        axes.set(**{f"{direction}scale": "log"})
        axes.autoscale_view()
        low, high = axis.get_view_interval()
        axis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 150 * low else (1,), numticks=9))
        axis.set_minor_formatter(NullFormatter())
    else:
        axis.set_major_locator(MaxNLocator(6, integer=text is count_text, min_n_ticks=1, steps=[1, 2, 5, 10]))
    axis.set_major_formatter(FuncFormatter(lambda value, _: text(value)))


def beyond(values: Array, *, logarithmic: bool) -> float:
    """Where to draw runs without an answer: a little past all the values."""
    known = values[np.isfinite(values)]
    low, high = (float(known.min()), float(known.max())) if len(known) else (1.0, 1.0)
    return high * float(max(high / low, 10) ** 0.1) if logarithmic else high + 0.12 * (high - low or high or 1)


def mark_level(axes: Axes, level: float, label: str, directions: Iterable[Direction] = ("y",)) -> None:
    """A dashed line with its meaning written on it."""
    for direction in directions:
        (axes.axhline if direction == "y" else axes.axvline)(level, color=GREY, linewidth=0.8, linestyle="--", zorder=1)
    place = axes.get_yaxis_transform()
    axes.annotate(label, (0, level), (4, 5), xycoords=place, textcoords="offset points", fontsize=8, color=GREY)


def mark_limits(axes: Axes, limits: Array, directions: Iterable[Direction] = ("y",)) -> None:
    for limit in np.unique(limits[limits > 0]):
        mark_level(axes, limit, f"timeout at {_time_text(limit)}", directions)


def legend(axes: Axes) -> None:
    """Below the plot. The figure grows by its height, so that the plot keeps its own."""
    handles, labels = axes.get_legend_handles_labels()
    labels = [clipped(label, 64) for label in labels]
    columns = max(1, min(4, 76 // (max(map(len, labels), default=0) + 7)))
    if labels and isinstance(figure := axes.figure, Figure):
        figure.legend(handles, labels, loc="outside lower center", ncols=columns, frameon=False, fontsize=8.5)
        figure.set_figheight(figure.get_figheight() + 0.19 * (math.ceil(len(labels) / columns) - 1))


def count_text(count: float) -> str:
    for unit, size in (("G", 1e9), ("M", 1e6)):
        if count >= size:
            return f"{count / size:,.4g} {unit}"
    return f"{count:,.0f}" if count == round(count) else ""


def _time_text(seconds: float) -> str:
    unit, scale = ("s", 1) if seconds >= 1 or not seconds else ("ms", 1e3) if seconds >= 1e-3 else ("µs", 1e6)
    return f"{seconds * scale:,.6g} {unit}"
