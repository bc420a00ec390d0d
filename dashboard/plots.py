"""Which plots a summary has the data for. What a plot leaves out is said, with the option that chooses it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial

import numpy as np
from matplotlib.axes import Axes

from puzzlemill.analysis import plot_data
from puzzlemill.analysis.group_by import Groups
from puzzlemill.analysis.labels import SourceLabel
from puzzlemill.analysis.measures import CPU, LENGTH, TIME, Measure
from puzzlemill.analysis.plot_data import Sweep
from puzzlemill.analysis.restarts import common_target
from puzzlemill.analysis.run_columns import RunColumns
from puzzlemill.analysis.stats_text import timed_apart
from puzzlemill.client.figures import Figures
from puzzlemill.core.units import plural
from puzzlemill.dashboard import chart_style, charts, puzzle_charts, sweep_charts
from puzzlemill.dashboard.chart_style import LOOKS
from puzzlemill.dashboard.markup import clipped

MEDIA_TYPES = {"svg": "image/svg+xml", "png": "image/png", "pdf": "application/pdf"}
_MOST_OF_A_KIND = 4
_MOST_HISTOGRAMS = 3
_MOST_BOXES = 40
_FEWEST_DEPTHS = 3
_TIMED_APART = "These times are from different batches, so their loads differ."


@dataclass(frozen=True, kw_only=True)
class Plot:
    name: str
    """The name of its file, without the ending."""
    title: str
    caption: str
    draw: Callable[[Axes], None]
    footnote: str = ""
    """Drawn on the picture, so that it stays with a saved file."""

    def render(self, kind: str) -> bytes:
        return chart_style.render(self._draw_with_footnote, self.title, kind)

    def _draw_with_footnote(self, axes: Axes) -> None:
        self.draw(axes)
        if self.footnote:
            axes.set_title(self.footnote, loc="left", fontsize=8)


@dataclass(frozen=True, kw_only=True)
class Gallery:
    pair: tuple[str, str] | None
    """The solvers of the scatter plot."""
    plots: list[Plot] = field(default_factory=list)
    omissions: list[str] = field(default_factory=list)


def gallery_of(figures: Figures) -> Gallery:
    plotter = _Plotter(figures)
    for add in (plotter.sweeps, plotter.cactus, plotter.scatter, plotter.nodes, plotter.restarts, plotter.progress):
        add()
    return plotter.gallery


class _Plotter:
    """Each public method adds one kind of plot to the gallery."""

    def __init__(self, figures: Figures) -> None:
        self._figures, summary = figures, figures.summary
        self._summary = summary
        self._runs, self._names, self._measure = summary.runs, summary.names, summary.measure
        specs = [each.solver for each in summary.stats]
        self.gallery = Gallery(pair=summary.pair and (specs[summary.pair[0]], specs[summary.pair[1]]))

    def sweeps(self) -> None:
        for sweep in self._figures.sweeps():
            (self._sweep_lines if len(sweep.axes) == 1 else self._heat_maps)(sweep)

    def _sweep_lines(self, sweep: Sweep) -> None:
        """A line for each setting of the other parameters; or else, if the puzzles are few, for each puzzle."""
        (name,) = sweep.axes
        puzzles, count = self._figures.puzzles_among(sweep.trials, len(LOOKS))
        rows = {text: sweep.others.codes == code for code, text in enumerate(sweep.others.values[: len(LOOKS)])}
        self._omit("The sweep's lines are of the first", len(rows), len(sweep.others.values), "settings", "--solver")
        if len(rows) == 1 and 1 < count <= len(LOOKS):
            labels = {id: _short(place) for id, place in puzzles.items()}
            if len(set(labels.values())) < count:
                labels = {id: place.label for id, place in puzzles.items()}
            rows = {label: sweep.trials["puzzle_id"] == id for id, label in labels.items()}
        quartiles = {label: sweep.quantiles(own, [0.25, 0.5, 0.75]) for label, own in rows.items()}
        self._add(
            "sweep",
            f"{clipped(sweep.algorithm, 16)}: {self._measure.noun} by {clipped(name, 16)}",
            f"Medians on {plural(count, 'puzzle')}; the middle half of the runs is shaded. Lower is better.",
            partial(sweep_charts.lines, sweep=sweep, quartiles=quartiles, measure=self._measure),
            self._measure,
        )

    def _heat_maps(self, sweep: Sweep) -> None:
        settings, puzzles = sweep.others.values[:_MOST_OF_A_KIND], len(Groups(sweep.trials["puzzle_id"]))
        self._omit("The heat maps are of the first", len(settings), len(sweep.others.values), "settings", "--solver")
        for code, others in enumerate(settings):
            rows = sweep.others.codes == code
            (medians,) = sweep.quantiles(rows, [0.5])
            solver = f"{sweep.algorithm}:{others}".removesuffix(":")
            if not np.isfinite(medians).any():
                self.gallery.omissions.append(f"There is no heat map of {solver}: most runs have no answer.")
                continue
            first = np.flatnonzero(rows)[np.argmin(sweep.trials["series"][rows])]
            across, up = (int(axis.codes[first]) for axis in sweep.axes.values())
            ranking = "score" if self._measure is LENGTH else "the share of runs with an answer, then the median"
            self._add(
                "sweep",
                f"{clipped(solver, 36)}: {self._measure.noun} by setting",
                f"Each setting's median on {plural(puzzles, 'puzzle')}. The frame is on the one that ranks best in "
                f"the table of solvers, which goes by {ranking}.",
                partial(sweep_charts.heat_map, sweep=sweep, medians=medians, best=(across, up), measure=self._measure),
                self._measure,
            )

    def cactus(self) -> None:
        measure = TIME if self._measure is LENGTH else self._measure
        cells = self._figures.by_puzzle(measure)
        if len(Groups(cells["puzzle_id"])) < 2 or not np.isfinite(cells["value"]).any():
            return
        values = {name: own["value"] for name, own in self._by_solver(cells).items()}
        self._add(
            "cactus",
            f"Puzzles answered, by {measure.noun}",
            "Each solver's puzzles, from its easiest to its hardest. Lower and further right is better.",
            partial(charts.cactus, values=values, limits=cells["limit"], measure=measure, looks=self._looks(values)),
            measure,
        )

    def scatter(self) -> None:
        if not (rows := self._summary.pair):
            return
        pair = (self._names[rows[0]], self._names[rows[1]])
        a, b = self._figures.paired(rows)
        values, limits = (np.array([a[name], b[name]]) for name in ("value", "limit"))
        if np.isfinite(values).any() and (len(a) > 1 or any(self._summary.selection.pair)):
            self._add(
                "scatter",
                f"Two solvers' {self._measure.noun}, puzzle by puzzle",
                f"A mark for each puzzle. Above the diagonal, {pair[0]} {self._measure.better} than {pair[1]}.",
                partial(charts.scatter, pair=pair, values=values, limits=limits, measure=self._measure),
                self._measure,
            )

    def nodes(self) -> None:
        """Each kind of board has a branching factor of its own."""
        for kind, own in self._figures.proved_by_kind():
            if len(np.unique(own["best"])) >= _FEWEST_DEPTHS:
                growths = {name: plot_data.growth_of(each) for name, each in self._by_solver(own).items()}
                self._add(
                    "nodes",
                    f"Growth of the search: {clipped(kind, 26)}",
                    "Puzzles whose optimal length d is proved; the lines are medians. The effective branching "
                    "factor b* is the median of the b for which b + b² + … + bᵈ is the nodes expanded.",
                    partial(charts.nodes_by_depth, growths=growths, looks=self._looks(growths)),
                )

    def restarts(self) -> None:
        trials = plot_data.restarts_of(self._runs)
        for number, (puzzle, place) in enumerate(self._first_puzzles(trials, "Restarts").items(), 1):
            own = trials.take(trials["puzzle_id"] == puzzle)
            lengths = {name: each["value"] for name, each in self._by_solver(own, _MOST_BOXES).items()}
            caption = f"The lengths of {plural(sum(map(len, lengths.values())), 'restart')} on {clipped(place.label)}."
            draw = partial(puzzle_charts.histogram, restarts=lengths, looks=self._looks(self._by_solver(own)))
            if len(lengths) > _MOST_HISTOGRAMS:
                caption += " Each row has the range, the middle half and the median of the solutions."
                draw = partial(puzzle_charts.boxes, restarts=lengths)
            self._add(f"lengths-{number}", f"Restart lengths: {_short(place)}", caption, draw)
            self._forecasts(number, place, own)

    def _forecasts(self, number: int, place: SourceLabel, trials: RunColumns) -> None:
        shown = self._by_solver(trials)
        found = {self._names[row]: each for row, each in self._figures.restarts(trials).items()}
        if not (restarts := {name: each for name, each in found.items() if name in shown and each.solves}):
            return
        looks, target = self._looks(restarts), common_target(restarts.values())
        self._add(
            f"best-{number}",
            f"Best to expect: {_short(place)}",
            f"The expected shortest solution of {clipped(place.label)} from the restarts that fit in a CPU time. "
            "Eight tries in ten end in the band.",
            partial(puzzle_charts.expected_best, restarts=restarts, looks=looks),
            CPU,
        )
        self._add(
            f"target-{number}",
            f"Time to target: {_short(place)}",
            f"The chance that restarts reach {plural(target, 'move')} on {clipped(place.label)} within a CPU time. "
            "Further left is better.",
            partial(puzzle_charts.time_to_target, restarts=restarts, target=target, looks=looks),
            CPU,
        )

    def progress(self) -> None:
        improved = self._figures.improved_runs()
        for number, (puzzle, place) in enumerate(self._first_puzzles(improved, "Improvements").items(), 1):
            solvers = self._by_solver(self._runs.take(self._runs["puzzle_id"] == puzzle))
            curves = {name: self._figures.median_curve(own) for name, own in solvers.items()}
            curves = {name: curve for name, curve in curves.items() if len(curve.seconds)}
            caption = f"The shortest solution of {clipped(place.label)} as the runs went on."
            if (runs := max(map(len, solvers.values()))) > 1:
                caption += f" A line is the median of a solver's first {min(runs, plot_data.MOST_CURVES)} runs."
            draw = partial(puzzle_charts.best_by_time, curves=curves, looks=self._looks(curves))
            self._add(f"progress-{number}", f"Length over time: {_short(place)}", caption, draw, TIME)

    def _by_solver(self, runs: RunColumns, most: int = len(LOOKS)) -> dict[str, RunColumns]:
        rows = np.flatnonzero(np.bincount(runs["series"]))
        plots = "Plots with a line for each solver" if most == len(LOOKS) else "Box plots"
        self._omit(f"{plots} show the best", most, len(rows), "solvers", "--solver")
        return {self._names[row]: runs.take(runs["series"] == row) for row in rows[:most]}

    def _looks(self, shown: Mapping[str, object]) -> dict[str, chart_style.SeriesStyle]:
        """A solver looks the same in every plot, as far as the looks go round."""
        usual = dict(zip(self._names, LOOKS, strict=False))
        spare = (look for name, look in usual.items() if name not in shown)
        return {name: usual.get(name) or next(spare) for name in shown}

    def _first_puzzles(self, runs: RunColumns, subject: str) -> dict[int, SourceLabel]:
        most = len(self._summary.selection.puzzles) or _MOST_OF_A_KIND
        puzzles, count = self._figures.puzzles_among(runs, most)
        self._omit(f"{subject} are plotted for the first", most, count, "puzzles", "--puzzle")
        return puzzles

    def _omit(self, opening: str, shown: int, count: int, things: str, option: str) -> None:
        sentence = f"{opening} {shown} of {count:,} {things}; `report {option}` chooses others."
        if shown < count and sentence not in self.gallery.omissions:
            self.gallery.omissions.append(sentence)

    def _add(
        self, name: str, title: str, caption: str, draw: Callable[[Axes], None], measure: Measure = LENGTH
    ) -> None:
        """A second `sweep` is called `sweep-2`."""
        earlier = sum(name in (plot.name, plot.name.rpartition("-")[0]) for plot in self.gallery.plots)
        unique = f"{name}-{earlier + 1}" if earlier else name
        footnote = _TIMED_APART if measure.is_clock and timed_apart(self._summary.stats) else ""
        self.gallery.plots.append(Plot(name=unique, title=title, caption=caption, draw=draw, footnote=footnote))


def _short(place: SourceLabel) -> str:
    return clipped(place._replace(source=place.source.rpartition("/")[2]).label, 30)
