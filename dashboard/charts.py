"""Drawing the four kinds of plot with matplotlib."""

import io
import math
import threading
import warnings
from collections.abc import Callable, Mapping, Sequence
from itertools import cycle
from typing import NamedTuple

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter
from puzzlemill.dashboard.markup import clipped
from puzzlemill.models.queries.series import Restarts

Point = tuple[float | None, float | None]
"""The seconds of two solvers on one puzzle; None where one did not solve it."""

_COLOURS = ("#2457c5", "#d55e00", "#009e73", "#a8478f", "#b8860b", "#3aa0d8", "#3b4252", "#8c564b")
_MARKERS = "os^DvPX*"
MOST_SOLVERS = len(_COLOURS)
_CURVE_POINTS = 400
_MARKED_POINTS = 40
_MOST_BINS = 40
_WIDE_RANGE = 20
"""Lengths that differ by more than this factor get a logarithmic axis."""
_SHORTEST_SECONDS = 1e-6
_GREY = "#566072"
_LOCK = threading.Lock()
"""matplotlib's settings and font cache are shared by all threads."""


class Look(NamedTuple):
    colour: str
    marker: str


def looks_for(specs: Sequence[str]) -> dict[str, Look]:
    """So that a solver looks the same in every plot."""
    return dict(zip(specs, cycle(map(Look, _COLOURS, _MARKERS))))


def render(draw: Callable[[Axes], None], title: str, kind: str) -> bytes:
    """The plot as `svg` or `png`. The same figures give the same bytes."""
    with _LOCK, matplotlib.rc_context(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        _set_style()
        figure = Figure(figsize=(5.4, 3.8), layout="constrained")
        axes = figure.add_subplot()
        axes.set_title(title, loc="left")
        draw(axes)
        picture = io.BytesIO()
        figure.savefig(picture, format=kind, dpi=200, metadata={"Date": None} if kind == "svg" else None)
    return picture.getvalue()


def cactus(axes: Axes, times: Mapping[str, Sequence[float]], looks: Mapping[str, Look]) -> None:
    """For each solver, its times from the quickest puzzle to the slowest."""
    for spec, seconds in times.items():
        ordered = np.maximum(np.sort(seconds), _SHORTEST_SECONDS)
        places = np.unique(np.linspace(0, len(ordered) - 1, _CURVE_POINTS).round().astype(int))
        marked = None if len(places) <= _MARKED_POINTS else [-1]
        colour, marker = looks[spec]
        axes.plot(places + 1, ordered[places], color=colour, marker=marker, markevery=marked, label=spec)
    axes.set(xlabel="Puzzles solved", ylabel="Time for each puzzle", yscale="log")
    axes.set_xlim(left=0)
    _label_whole(axes.xaxis)
    _label_logarithmic(axes.yaxis, _time_text)
    _legend(axes)


def scatter(axes: Axes, pair: tuple[str, str], points: Sequence[Point]) -> None:
    """A puzzle that one solver did not solve lies on a dashed line beyond the slowest time."""
    known = [max(each, _SHORTEST_SECONDS) for point in points for each in point if each is not None]
    low, slowest = min(known) / 2, max(known)
    step = max(slowest / low, 10) ** 0.08
    edge, high = slowest * step, slowest * step * step
    placed = np.array([[edge if each is None else max(each, _SHORTEST_SECONDS) for each in at] for at in points])
    by_both = np.array([None not in point for point in points])
    axes.plot([low, high], [low, high], color=_GREY, linewidth=0.8)
    if by_both.any():
        axes.plot(*placed[by_both].T, "o", color=_COLOURS[0], alpha=0.65, markeredgewidth=0, label="solved by both")
    if not by_both.all():
        for line in (axes.axhline, axes.axvline):
            line(edge, color=_GREY, linewidth=0.8, linestyle="--")
        axes.plot(*placed[~by_both].T, "x", color=_COLOURS[1], label="solved by one")
    axes.set(xscale="log", yscale="log", xlim=(low, high), ylim=(low, high))
    axes.set(xlabel=f"Time of {clipped(pair[0], 44)}", ylabel=f"Time of {clipped(pair[1], 30)}")
    for axis in (axes.xaxis, axes.yaxis):
        _label_logarithmic(axis, _time_text)
    _legend(axes)


def histogram(axes: Axes, restarts: Mapping[str, Restarts], looks: Mapping[str, Look]) -> None:
    lengths = [length for each in restarts.values() for length in each.lengths]
    least, most = min(lengths), max(lengths)
    wide = _is_wide(least, most)
    bins = min(_MOST_BINS, 5 + 2 * math.isqrt(max(each.lengths.total() for each in restarts.values())))
    if wide:
        edges = np.unique(np.geomspace(least, most + 1, bins + 1).round()) - 0.5
    else:
        width = math.ceil((most - least + 1) / bins)
        edges = np.arange(least, most + width + 1, width, dtype=np.float64) - 0.5
    for spec, each in restarts.items():
        counts, _ = np.histogram(list(each.lengths), edges, weights=list(each.lengths.values()))
        colour = looks[spec].colour
        axes.stairs(counts, edges, fill=True, facecolor=f"{colour}66", edgecolor=colour, linewidth=1, label=spec)
    axes.set(xlabel="Moves in the solution", ylabel="Restarts")
    if wide:
        axes.set_xscale("log")
        _label_logarithmic(axes.xaxis, _count_text)
    else:
        axes.set_xlim(edges[0] - 1, edges[-1] + 1)
        _label_whole(axes.xaxis)
    _label_whole(axes.yaxis)
    _legend(axes)


def best_by_restarts(axes: Axes, restarts: Mapping[str, Restarts], looks: Mapping[str, Look]) -> None:
    for spec, each in restarts.items():
        records = each.records[: -1 : math.ceil(len(each.records) / _CURVE_POINTS)] + each.records[-1:]
        numbers, lengths = zip(*records, (each.count, records[-1][1]), strict=True)
        colour, marker = looks[spec]
        marked = slice(len(records))
        axes.step(numbers, lengths, where="post", color=colour, marker=marker, markevery=marked, label=spec)
    axes.set(xlabel="Restarts", ylabel="Moves in the best solution", xscale="log")
    _label_logarithmic(axes.xaxis, _count_text)
    reached = [length for each in restarts.values() for _, length in each.records]
    if _is_wide(min(reached), max(reached)):
        axes.set_yscale("log")
        _label_logarithmic(axes.yaxis, _count_text)
    else:
        _label_whole(axes.yaxis)
    _legend(axes)


def _set_style() -> None:
    """Whatever the user's matplotlibrc says, text is never read as TeX or as mathematics."""
    matplotlib.rcdefaults()
    matplotlib.rc("text", parse_math=False, color="#1b2230")
    matplotlib.rc("svg", hashsalt="puzzlemill")
    matplotlib.rc("axes", edgecolor="#aab2c0", grid=True, axisbelow=True, titlesize=11, titleweight="bold", titlepad=10)
    matplotlib.rc("axes.spines", top=False, right=False)
    matplotlib.rc("xtick", color="#aab2c0", labelcolor=_GREY)
    matplotlib.rc("ytick", color="#aab2c0", labelcolor=_GREY)
    matplotlib.rc("grid", color="#e9ecf1")
    matplotlib.rc("lines", linewidth=1.7, markersize=5)


def _is_wide(least: int, most: int) -> bool:
    return 0 < least * _WIDE_RANGE < most


def _legend(axes: Axes) -> None:
    handles, labels = axes.get_legend_handles_labels()
    labels = [clipped(label, 56) for label in labels]
    columns = max(1, min(4, 68 // (max(map(len, labels), default=0) + 7)))
    axes.figure.legend(handles, labels, loc="outside lower center", ncols=columns, frameon=False, fontsize=9)


def _label_whole(axis: Axis) -> None:
    axis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1, steps=[1, 2, 5, 10]))
    axis.set_major_formatter(FuncFormatter(lambda value, _: _count_text(value)))


def _label_logarithmic(axis: Axis, text: Callable[[float], str]) -> None:
    low, high = axis.get_view_interval()
    axis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 150 * low else (1,), numticks=8))
    axis.set_major_formatter(FuncFormatter(lambda value, _: text(value)))
    axis.set_minor_formatter(NullFormatter())


def _count_text(count: float) -> str:
    return f"{count:,.0f}" if count == round(count) else ""


def _time_text(seconds: float) -> str:
    unit, scale = ("s", 1) if seconds >= 1 else ("ms", 1e3) if seconds >= 1e-3 else ("µs", 1e6)
    return f"{seconds * scale:,.4g} {unit}"
