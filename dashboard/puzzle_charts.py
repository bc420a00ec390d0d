"""Drawing the charts of one puzzle. Infinity stands for no solution."""

import math
import sys
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from puzzlemill.analysis.group_by import Array
from puzzlemill.analysis.measures import CPU, LENGTH, TIME
from puzzlemill.analysis.plot_data import MedianCurve
from puzzlemill.analysis.restarts import Restarts, restarts_needed
from puzzlemill.core.units import plural
from puzzlemill.dashboard import chart_style as style
from puzzlemill.dashboard.chart_style import GREY, LOOKS, SeriesStyle
from puzzlemill.dashboard.markup import clipped

_MOST_BINS = 40
_CURVE_POINTS = 40
_BAND = (0.1, 0.9)


def histogram(axes: Axes, restarts: Mapping[str, Array], looks: Mapping[str, SeriesStyle]) -> None:
    """As shares, so that more restarts don't make a taller heap."""
    lengths = np.concatenate([own[own < np.inf] for own in restarts.values()])
    least, most, wide = int(lengths.min()), math.ceil(lengths.max()), style.is_wide(lengths)
    bins = min(_MOST_BINS, 3 + 2 * math.isqrt(min(map(len, restarts.values()))))
    if wide:
        edges = np.unique(np.geomspace(least, most + 1, bins + 1).round()) - 0.5
    else:
        width = math.ceil((most - least + 1) / bins)
        edges = np.arange(least, most + width + 1, width, dtype=np.float64) - 0.5
        axes.set_xlim(edges[0] - 1, edges[-1] + 1)
    for name, own in restarts.items():
        shares, colour = 100 * np.histogram(own, edges)[0] / len(own), looks[name].color
        axes.stairs(shares, edges, fill=True, fc=f"{colour}55", ec=colour, linewidth=1.2, label=_label(name, own))
    axes.set(xlabel=style.axis_title(LENGTH), ylabel="Share of restarts (%)")
    style.scale(axes, "x", style.count_text, logarithmic=wide)
    style.scale(axes, "y", style.count_text, logarithmic=False)
    style.legend(axes)


def boxes(axes: Axes, restarts: Mapping[str, Array]) -> None:
    """For more solvers than histograms could show apart. The lowest median comes first."""
    restarts = dict(sorted(restarts.items(), key=lambda item: float(np.median(item[1]))))
    solved, colour = [own[own < np.inf] for own in restarts.values()], LOOKS[0].color
    axes.boxplot(
        solved,
        orientation="horizontal",
        whis=(0, 100),
        widths=0.6,
        patch_artist=True,
        tick_labels=[_label(clipped(name, 36), own) for name, own in restarts.items()],
        boxprops={"facecolor": f"{colour}33", "edgecolor": colour},
        medianprops={"color": LOOKS[1].color, "linewidth": 2},
        whiskerprops={"color": colour, "linewidth": 1},
        capprops={"color": colour, "linewidth": 1},
    )
    axes.invert_yaxis()
    axes.tick_params(axis="y", labelsize=8, length=0)
    axes.grid(axis="y", visible=False)
    axes.set_xlabel(style.axis_title(LENGTH))
    style.scale(axes, "x", style.count_text, logarithmic=style.is_wide(np.concatenate(solved)))
    axes.tick_params(axis="x", labelsize=8)
    if isinstance(axes.figure, Figure):
        axes.figure.set_figheight(max(3.8, 0.9 + 0.2 * len(solved)))


def expected_best(axes: Axes, restarts: Mapping[str, Restarts], looks: Mapping[str, SeriesStyle]) -> None:
    """A curve runs from one restart to as many as are stored, and begins once most tries have a solution."""
    drawn = []
    for name, own in restarts.items():
        fewest = restarts_needed(own.chance(sys.maxsize).value, _BAND[1]) or 1
        counts = np.unique(np.geomspace(min(fewest, len(own)), len(own), _CURVE_POINTS).round())
        means, lows, highs = np.array([own.best_of(count, _BAND) for count in counts]).T
        times = style.drawable(counts * own.mean_cpu_seconds, CPU)
        axes.fill_between(times, lows, highs, color=looks[name].color, alpha=0.15, linewidth=0)
        axes.plot(times, means, **looks[name]._asdict(), markevery=[0], label=name)
        drawn += [lows, highs]
    axes.set(xlabel="CPU time", ylabel="Expected best length (moves)")
    style.scale(axes, "x", style.tick_text(CPU), logarithmic=True)
    style.scale(axes, "y", style.count_text, logarithmic=style.is_wide(np.concatenate(drawn)))
    style.legend(axes)


def time_to_target(axes: Axes, restarts: Mapping[str, Restarts], target: int, looks: Mapping[str, SeriesStyle]) -> None:
    for name, own in restarts.items():
        waiting = own.waiting(target, own.cpu_seconds) if own.hits(target) else None
        curve = {percent: waiting.quantile(1, percent / 100) for percent in range(1, 100)} if waiting else {}
        label = f"{clipped(name, 40)} ({own.hits(target):,} of {len(own):,} hit)"
        axes.plot(list(curve.values()), list(curve), **looks[name]._asdict(), markevery=slice(49, 50), label=label)
    axes.set(xlabel="CPU time", ylabel=f"Chance of at most {plural(target, 'move')} (%)", ylim=(0, 100))
    style.scale(axes, "x", style.tick_text(CPU), logarithmic=True)
    style.scale(axes, "y", style.count_text, logarithmic=False)
    style.legend(axes)


def best_by_time(axes: Axes, curves: Mapping[str, MedianCurve], looks: Mapping[str, SeriesStyle]) -> None:
    """A curve ends with a mark, where its last run ended."""
    drawn = []
    for name, (seconds, lengths, bounds, _) in curves.items():
        changes = np.append(True, (lengths[1:] != lengths[:-1]) | (bounds[1:] != bounds[:-1]))
        changes[-1] = True
        times = style.drawable(seconds[changes], TIME)
        proved = np.where(bounds > bounds[-1] / 2, bounds, np.nan)[changes]  # Early bounds would squash the lengths.
        look: dict[str, Any] = {"where": "post", "markevery": [-1], **looks[name]._asdict()}
        if np.isfinite(lengths).any():
            axes.step(times, lengths[changes], **look, label=name)
            axes.step(times, proved, where="post", color=looks[name].color, linestyle=":", linewidth=1.3)
        else:
            axes.step(times, proved, **look, linestyle=":", label=f"{name} (no solution found)")
        drawn += [lengths, proved]
    if any(curve.bounds.any() for curve in curves.values()):
        axes.plot([], [], color=GREY, linestyle=":", label="lower bound")
    on_cpu = all(curve.on_cpu for curve in curves.values())
    axes.set(xlabel="CPU time" if on_cpu else "Time", ylabel=f"{subject_of(curves.values())} (moves)")
    style.scale(axes, "x", style.tick_text(TIME), logarithmic=True)
    style.scale(axes, "y", style.count_text, logarithmic=style.is_wide(np.concatenate(drawn)))
    style.legend(axes)


def subject_of(curves: Iterable[MedianCurve]) -> str:
    """What `best_by_time` shows of these curves."""
    return "Best length" if any(np.isfinite(curve.lengths).any() for curve in curves) else "Lower bound"


def _label(name: str, lengths: Array) -> str:
    solved = int(np.isfinite(lengths).sum())
    return name if solved == len(lengths) else f"{name} ({solved:,} of {len(lengths):,} solved)"
