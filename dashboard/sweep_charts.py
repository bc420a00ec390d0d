"""Drawing a measure against swept parameters. Infinity stands for no answer, and NaN for no run."""

from collections.abc import Mapping

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm, Normalize
from matplotlib.patches import Rectangle
from matplotlib.ticker import FuncFormatter, NullFormatter

from puzzlemill.analysis.group_by import Array
from puzzlemill.analysis.measures import Measure
from puzzlemill.analysis.plot_data import Sweep
from puzzlemill.core.solving.solver import Value
from puzzlemill.dashboard import chart_style as style
from puzzlemill.dashboard.chart_style import GREY, LOOKS
from puzzlemill.dashboard.markup import clipped

_MOST_TICKS = 10
_MOST_WRITTEN = (8, 14)
"""A heat map with more columns or rows has no room for its figures."""


def lines(axes: Axes, sweep: Sweep, quartiles: Mapping[str, Array], measure: Measure) -> None:
    """For each line, `quartiles` has three rows, with a column for each of the parameter's values."""
    ((name, (_, values)),) = sweep.axes.items()
    numeric = all(type(value) in (int, float) for value in values)
    places = np.array(values if numeric else range(len(values)), float)
    everything = style.drawable(np.array(list(quartiles.values())), measure)
    if measure.is_clock and sweep.time_limit and np.isinf(everything).any():
        style.mark_limits(axes, np.array([sweep.time_limit]))
        everything = np.where(np.isinf(everything), sweep.time_limit, everything)
    wide = style.is_wide(everything)
    edge = style.beyond(everything, logarithmic=wide)
    if np.isinf(everything).any():
        style.mark_level(axes, edge, "no answer")
    for number, (label, own) in enumerate(zip(quartiles, np.minimum(everything, edge), strict=True)):
        ran, look = ~np.isnan(own[1]), LOOKS[number]
        at, (low, median, high) = places[ran], own[:, ran]
        if numeric:
            axes.fill_between(at, low, high, color=look.color, alpha=0.15, linewidth=0)
        else:
            at = at + 0.08 * (number - (len(quartiles) - 1) / 2)
            axes.vlines(at, low, high, color=look.color, alpha=0.3, linewidth=7)
        axes.plot(at, median, **look._asdict(), linestyle="-" if numeric else "", label=label)
    if not numeric:
        axes.set_xlim(-0.5, len(values) - 0.5)
    elif places[0] > 0 and np.diff(places).max() > 3 * np.diff(places).min():
        style.scale(axes, "x", _value_text, logarithmic=True)
    if not numeric or len(values) <= _MOST_TICKS:
        axes.set_xticks(places, list(map(_value_text, values)), rotation=0 if numeric or len(values) < 5 else 30)
    axes.set(xlabel=clipped(name, 50), ylabel=f"{style.axis_title(measure)}: median and middle half", ymargin=0.08)
    style.scale(axes, "y", style.tick_text(measure), logarithmic=wide)
    style.legend(axes)


def heat_map(axes: Axes, sweep: Sweep, medians: Array, best: tuple[int, int], measure: Measure) -> None:
    """The first parameter runs across. The `best` cell has a frame."""
    shades = np.ma.masked_invalid(style.drawable(medians, measure))
    norm = (LogNorm if style.is_wide(shades.compressed()) else Normalize)(shades.min(), shades.max())
    colours = colormaps["viridis_r"].with_extremes(bad="#eceef3")
    mesh = axes.pcolormesh(*(np.arange(size + 1) - 0.5 for size in medians.shape), shades.T, cmap=colours, norm=norm)
    bar = axes.figure.colorbar(mesh, label=f"Median {measure.noun}", aspect=25)
    bar.ax.set_frame_on(False)
    bar.ax.yaxis.set_major_formatter(FuncFormatter(lambda value, _: style.tick_text(measure)(value)))
    bar.ax.yaxis.set_minor_formatter(NullFormatter())
    for (across, up), value in np.ndenumerate(medians):
        if np.all(np.array(medians.shape) <= _MOST_WRITTEN) and not np.isnan(value):
            text = measure.text(value) if value < np.inf else "timeout" if sweep.time_limit else "no\nanswer"
            colour = GREY if value == np.inf else "white" if norm(shades[across, up]) > 0.4 else "black"
            axes.text(across, up, text, ha="center", va="center", color=colour, fontsize=9 if len(medians) < 6 else 7)
    axes.add_patch(Rectangle((best[0] - 0.5, best[1] - 0.5), 1, 1, fill=False, linewidth=1.8, clip_on=False, zorder=3))
    for axis, (name, (_, values)) in zip((axes.xaxis, axes.yaxis), sweep.axes.items(), strict=True):
        step = -(-len(values) // _MOST_TICKS)
        axis.set_ticks(range(0, len(values), step), list(map(_value_text, values[::step])))
        axis.set_label_text(clipped(name, 36))
    axes.grid(visible=False)
    axes.set_frame_on(False)
    axes.tick_params(length=0)


def _value_text(value: Value) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return clipped(value, 18) if isinstance(value, str) else f"{value:,.12g}"
