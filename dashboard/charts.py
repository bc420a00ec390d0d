"""Drawing the charts that span puzzles. Infinity stands for no answer."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from puzzlemill.analysis.group_by import Array, Groups
from puzzlemill.analysis.measures import LENGTH, Measure
from puzzlemill.analysis.plot_data import Growth
from puzzlemill.dashboard import chart_style as style
from puzzlemill.dashboard.chart_style import GREY, LOOKS, SeriesStyle
from puzzlemill.dashboard.markup import clipped

_CURVE_POINTS = 400
_MARKED_POINTS = 40
_MOST_SHAPES = 1000
"""More marks than this are saved as one picture, so that an SVG stays small."""


def cactus(
    axes: Axes, values: Mapping[str, Array], limits: Array, measure: Measure, looks: Mapping[str, SeriesStyle]
) -> None:
    """For each solver, its values from the easiest puzzle to the hardest."""
    for name, own in values.items():
        ordered = style.drawable(np.sort(own[own < np.inf]), measure)
        places = np.unique(np.linspace(0, len(ordered) - 1, _CURVE_POINTS if len(ordered) else 0).round().astype(int))
        marked = None if len(places) <= _MARKED_POINTS else [-1]
        label = name if len(ordered) == len(own) else f"{name} ({len(ordered):,} of {len(own):,})"
        axes.plot(places + 1, ordered[places], **looks[name]._asdict(), markevery=marked, label=label)
    if measure.is_clock:
        style.mark_limits(axes, limits)
    axes.set(xlabel="Puzzles answered", ylabel=f"{style.axis_title(measure)} for each puzzle", ymargin=0.08)
    axes.set_xlim(left=0)
    style.scale(axes, "x", style.count_text, logarithmic=False)
    style.scale(axes, "y", style.tick_text(measure), logarithmic=True)
    style.legend(axes)


def scatter(axes: Axes, pair: tuple[str, str], values: Array, limits: Array, measure: Measure) -> None:
    """The arrays have a row for each solver. A timeout lies at its limit, and any other failure beyond all values."""
    answered = np.isfinite(values).all(axis=0)
    placed = style.drawable(np.where(measure.is_clock & (limits > 0), limits, values), measure)
    logarithmic = measure is not LENGTH or style.is_wide(placed)
    if measure.is_clock:
        style.mark_limits(axes, limits, ("x", "y"))
    if np.isinf(placed).any():
        edge = style.beyond(placed, logarithmic=logarithmic)
        style.mark_level(axes, edge, "no answer", ("x", "y"))
        placed = np.minimum(placed, edge)
    for rows, look, text in (
        (answered, LOOKS[0], "answered by both"),
        (~answered, LOOKS[1], "unanswered by one or both"),
    ):
        if count := int(rows.sum()):
            many = count > _MOST_SHAPES
            marks: dict[str, Any] = {
                "alpha": 0.3 if many else 0.7,
                "markersize": 3 if many else 5.5,
                "markeredgewidth": 0,
            }
            label = f"{text} ({count:,})" if not answered.all() else None
            axes.plot(*placed[:, rows], linestyle="", **look._asdict(), **marks, rasterized=many, label=label)
    high = style.beyond(placed, logarithmic=logarithmic)
    low = placed.min() * placed.max() / high if logarithmic else placed.min() + placed.max() - high
    axes.plot([low, high], [low, high], color=GREY, linewidth=0.8, zorder=1)
    axes.set(xlim=(low, high), ylim=(low, high), xlabel=clipped(pair[0], 56), ylabel=clipped(pair[1], 38))
    style.scale(axes, "x", style.tick_text(measure), logarithmic=logarithmic)
    style.scale(axes, "y", style.tick_text(measure), logarithmic=logarithmic)
    style.legend(axes)


def nodes_by_depth(axes: Axes, growths: Mapping[str, Growth], looks: Mapping[str, SeriesStyle]) -> None:
    """A line through each length's median, over a faint mark for each puzzle."""
    for name, growth in growths.items():
        colour, failed, depths = looks[name].color, np.isinf(growth.nodes), Groups(growth.depths.astype(int))
        many, factor = len(failed) > _MOST_SHAPES / len(growths), growth.branching_factor
        dots: dict[str, Any] = {"alpha": 0.25, "markeredgewidth": 0, "rasterized": many}
        axes.plot(growth.depths[~failed], growth.nodes[~failed], ".", color=colour, **dots)
        axes.plot(growth.depths[failed], growth.reached[failed], "x", color=colour, rasterized=many)
        label = f"{clipped(name, 50)}, b* = {factor:.2f}" if factor < np.inf else name
        axes.plot(growth.depths[depths.first], depths.median(growth.nodes), **looks[name]._asdict(), ms=4, label=label)
    if any(np.isinf(growth.nodes).any() for growth in growths.values()):
        axes.plot([], [], "x", color=GREY, label="stopped without an answer")
    axes.set(xlabel="Optimal length (moves)", ylabel="Nodes expanded")
    style.scale(axes, "x", style.count_text, logarithmic=False)
    style.scale(axes, "y", style.count_text, logarithmic=True)
    style.legend(axes)
