"""Which plots a batch has the data for. Each is of bounded size, and says what it leaves out."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from matplotlib.axes import Axes
from puzzlemill.dashboard import charts
from puzzlemill.dashboard.markup import clipped
from puzzlemill.models.db.database import Database
from puzzlemill.models.queries.result_table import batch_specs
from puzzlemill.models.queries.series import RestartedSource, Times, restarted_sources, solve_times

from puzzlemill.core.errors import UsageError
from puzzlemill.core.units import plural, puzzle_label

MEDIA_TYPES = {"svg": "image/svg+xml", "png": "image/png"}
_MOST_POINTS = 2000
_MOST_RESTARTED = 4
Looks = Mapping[str, charts.Look]


@dataclass(frozen=True, kw_only=True)
class Plot:
    name: str
    """The name of its file, without the ending."""
    title: str
    caption: str
    draw: Callable[[Axes], None]

    def render(self, kind: str) -> bytes:
        return charts.render(self.draw, self.title, kind)


@dataclass(frozen=True, kw_only=True)
class Gallery:
    plots: list[Plot]
    pair: tuple[str, str] | None
    """The solvers of the scatter plot."""
    omissions: list[str]


def gallery_of(database: Database, batch: int, pair: Sequence[str] = ()) -> Gallery:
    """Without a `pair`, the scatter plot compares the two solvers that solved the most puzzles."""
    specs, times = batch_specs(database, batch), solve_times(database, batch)
    solved = {spec: [each for each in times[spec].values() if each is not None] for spec in times}
    ranked = sorted(times, key=lambda spec: -len(solved[spec]))
    shown = sorted(spec for spec in ranked[: charts.MOST_SOLVERS] if solved[spec])
    looks, plots, omissions = charts.looks_for(shown), [], []
    if sum(len(solved[spec]) for spec in shown) > 1:
        plots.append(_cactus({spec: solved[spec] for spec in shown}, looks))
    if len(ranked) > charts.MOST_SOLVERS:
        omissions.append(f"The plots show the {len(shown)} of {len(specs):,} solvers that solved the most puzzles.")

    chosen = _named_pair(database, batch, pair, specs) if pair else _default_pair(ranked, times)
    if chosen and (points := _points(times, chosen)):
        plots.append(_scatter(chosen, points))
    elif chosen:
        omissions.append(f"There is no scatter plot: {' and '.join(chosen)} share no puzzle that either solved.")

    sources, count = restarted_sources(database, batch, _MOST_RESTARTED)
    for number, source in enumerate(sources, 1):
        plots += _restart_plots(number, source, looks)
    if count > len(sources):
        omissions.append(f"Restarts are plotted for the first {len(sources)} of {count:,} puzzles.")
    return Gallery(plots=plots, pair=chosen, omissions=omissions)


def _named_pair(database: Database, batch: int, pair: Sequence[str], specs: Sequence[str]) -> tuple[str, str]:
    def meant(name: str) -> str:
        fitting = [name] if name in specs else batch_specs(database, batch, like=name)
        if len(fitting) != 1:
            raise UsageError(f"{name!r} does not name one of this batch's solvers; choose from {', '.join(specs)}")
        return fitting[0]

    first, second = map(meant, pair)
    if first == second:
        raise UsageError(f"a scatter plot needs two different solvers; choose from {', '.join(specs)}")
    return first, second


def _default_pair(ranked: Sequence[str], times: Mapping[str, Times]) -> tuple[str, str] | None:
    return next(((ranked[0], other) for other in ranked[1:] if _points(times, (ranked[0], other))), None)


def _points(times: Mapping[str, Times], pair: tuple[str, str]) -> list[charts.Point]:
    first, second = (times.get(spec, {}) for spec in pair)
    points = ((first[source], second[source]) for source in sorted(first.keys() & second.keys()))
    return [point for point in points if point != (None, None)]


def _cactus(solved: Mapping[str, Sequence[float]], looks: Looks) -> Plot:
    return Plot(
        name="cactus",
        title="Puzzles solved within a time",
        caption="Each solver's times, from its quickest puzzle to its slowest. Lower and further right is better.",
        draw=partial(charts.cactus, times=solved, looks=looks),
    )


def _scatter(pair: tuple[str, str], points: Sequence[charts.Point]) -> Plot:
    sample = points[:: math.ceil(len(points) / _MOST_POINTS)]
    caption = f"A mark for each puzzle. Above the diagonal, {pair[0]} is quicker than {pair[1]}."
    if len(sample) < len(points):
        caption += f" This is an even sample: {len(sample):,} of {len(points):,} puzzles."
    return Plot(
        name="scatter",
        title="Two solvers, puzzle by puzzle",
        caption=caption,
        draw=partial(charts.scatter, pair=pair, points=sample),
    )


def _restart_plots(number: int, source: RestartedSource, looks: Looks) -> Iterator[Plot]:
    restarts = {spec: each for spec, each in sorted(source.solvers.items()) if each.lengths and spec in looks}
    if not restarts:
        return
    label = clipped(puzzle_label(source.source, source.number, source.name))
    short = clipped(puzzle_label(source.source.rpartition("/")[2], source.number, source.name), 27)
    solved, best = (
        sum(each.lengths.total() for each in restarts.values()),
        min(min(each.lengths) for each in restarts.values()),
    )
    yield Plot(
        name=f"lengths-{number}",
        title=f"Restart lengths: {short}",
        caption=f"The lengths of {plural(solved, 'solution')} of {label}.",
        draw=partial(charts.histogram, restarts=restarts, looks=looks),
    )
    yield Plot(
        name=f"best-{number}",
        title=f"Best so far: {short}",
        caption=f"The shortest solution of {label} after each restart, by seed. The best has {plural(best, 'move')}.",
        draw=partial(charts.best_by_restarts, restarts=restarts, looks=looks),
    )
