"""`generate`: a file of new puzzles, and the key with their answers."""

import csv
import heapq
import io
import random
import time
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, fields, replace
from operator import attrgetter
from typing import Any

from puzzlemill.client import options
from puzzlemill.core.errors import UsageError
from puzzlemill.core.puzzle.maker import Lengths, Maker, Specimen
from puzzlemill.core.puzzle.rules import Puzzle, fault_of
from puzzlemill.core.system.resources import usable_cores
from puzzlemill.core.units import plural
from puzzlemill.reading import ReadOptions, Source, read_data
from puzzlemill.search.annealing import Annealer, PuzzleRecipe
from puzzlemill.worker.hardest import records_of_processes

_HARDEST_SECONDS, _SPREAD_COUNT = 60.0, 10
_LENGTH = attrgetter("least")
Progress = Callable[[int, int], None]


@dataclass(frozen=True, kw_only=True)
class PuzzleSet:
    """What `generate` made."""

    text: str
    """The file of puzzles."""
    key: str
    """A CSV file with each puzzle's length and a shortest solution."""
    puzzles: list[Puzzle]
    lengths: list[int | None]
    """None for a puzzle that is unsolvable, or of which only a lower bound is proved."""
    shortfall: str | None
    """How the set differs from what was asked for, if it does."""
    interrupted: bool


@dataclass(frozen=True, kw_only=True)
class _Order:
    """The options that say how many puzzles of which lengths to make."""

    count: int | None = None
    min_moves: int | None = None
    max_moves: int | None = None
    moves: tuple[int, int] | None = None
    hardest: bool = False
    jobs: int | None = None
    unsolvable: int = 0

    def __post_init__(self) -> None:
        if sum(map(bool, (self.hardest, self.moves, self.min_moves or self.max_moves))) > 1:
            raise UsageError("choose the lengths in one way: --moves, --hardest, or --min-moves and --max-moves")
        if self.min_moves and self.max_moves and self.max_moves < self.min_moves:
            raise UsageError(f"--max-moves is {self.max_moves}, but --min-moves is {self.min_moves}")
        if self.jobs and not self.hardest:
            raise UsageError("--jobs works only with --hardest")

    def lengths(self, fewest_moves: int) -> list[Lengths]:
        """For each solvable puzzle, from easy to hard."""
        least, most = self.moves or (self.min_moves or 1, self.max_moves)
        if most and most < fewest_moves:
            raise UsageError(f"such a puzzle needs at least {fewest_moves} moves")
        if not (self.moves and most):
            return [Lengths(least, most)] * (self.count or 1)
        least = max(least, fewest_moves)
        count = self.count or min(_SPREAD_COUNT, most - least + 1)
        if count > most - least:
            spread = [least + place * (most - least + 1) // count for place in range(count)]
        else:
            spread = [least + round(place * (most - least) / max(1, count - 1)) for place in range(count)]
        return [Lengths(length, length) for length in spread]


def make_set(family: str, *, titled: bool = True, progress: Progress = lambda *_: None, **given: Any) -> PuzzleSet:
    """Takes the options of `generate`. Only if `titled` do the titles tell the lengths.

    After Ctrl-C, or if the search fails, the set has what was found. Raises `UsageError` if that is nothing.
    """
    options.refuse_unknown(given, parsers := options.GENERATE_OPTIONS)
    values = {name: options.checked(name, parsers[name], value) for name, value in given.items() if value is not None}
    recipe = PuzzleRecipe(
        family=family, **{each.name: values.pop(each.name) for each in fields(PuzzleRecipe) if each.name in values}
    )
    search = _SetSearch(recipe, _Order(**values), progress)
    try:
        search.run()
    except KeyboardInterrupt:
        if not search.chosen():
            raise
        search.interrupted = True
    if not (chosen := search.chosen()):
        raise UsageError(search.shortfall())
    return _written(search.maker, chosen, titled, search.shortfall(), search.interrupted)


class _SetSearch:
    """Gathers a set's puzzles, and can tell at any moment which it has."""

    def __init__(self, recipe: PuzzleRecipe, order: _Order, progress: Progress) -> None:
        self._recipe, self._order, self._progress = recipe, order, progress
        self._spoiler = Annealer(replace(recipe, budget=None), "unsolvable")
        self.maker, self.interrupted = self._spoiler.maker, False
        self._wanted = order.lengths(self.maker.fewest_moves)
        self._unsolvable: list[Specimen[Puzzle]] = []
        self._fitting: list[Specimen[Puzzle]] = []
        self._reserves: dict[Puzzle, Specimen[Puzzle]] = {}
        """The hardest of these take the places that are left."""

    def run(self) -> None:
        while len(self._unsolvable) < self._order.unsolvable and (spoilt := self._spoiler.find_unsolvable()):
            self._unsolvable.append(spoilt)
            self._show_count()
        if self._order.hardest:
            self._find_hardest()
        else:
            self._find_lengths()

    def _show_count(self) -> None:
        self._progress(len(self._fitting) + len(self._unsolvable), len(self._wanted) + self._order.unsolvable)

    def _find_lengths(self) -> None:
        """It ends at the first length that is out of reach, and passes over one that has no more puzzles."""
        annealer, used_up = Annealer(self._recipe), set()
        self._reserves = annealer.too_easy
        for wanted in (each for each in self._wanted if each not in used_up):
            self._show_count()
            if found := annealer.find(wanted):
                self._fitting.append(found)
            elif annealer.too_easy:
                return
            else:
                used_up.add(wanted)

    def _find_hardest(self) -> None:
        seconds, jobs = self._recipe.budget or _HARDEST_SECONDS, self._order.jobs or usable_cores()
        recipe, began = replace(self._recipe, budget=seconds), time.monotonic()
        with closing(Annealer(recipe).records() if jobs == 1 else records_of_processes(recipe, jobs)) as records:
            for record in records:
                self._reserves[record.puzzle] = record
                self._progress(int(min(time.monotonic() - began, seconds)), int(seconds))

    def _solvable(self) -> list[Specimen[Puzzle]]:
        places = len(self._wanted) - len(self._fitting)
        return self._fitting + heapq.nlargest(places, self._reserves.values(), key=_LENGTH)

    def chosen(self) -> list[Specimen[Puzzle]]:
        """The unsolvable ones get random places, so that the order doesn't give them away."""
        chosen, rng = self._solvable(), random.Random(self._recipe.seed)
        if self._order.moves or self._order.hardest:
            chosen.sort(key=_LENGTH)
        for spoilt in self._unsolvable:
            chosen.insert(rng.randint(0, len(chosen)), spoilt)
        return chosen

    def shortfall(self) -> str | None:
        solvable, wanted, problems = self._solvable(), len(self._wanted), []
        fitting = len(solvable if self._order.hardest else self._fitting)
        if fitting < wanted:
            problems.append(f"{fitting} of the {plural(wanted, 'solvable puzzle')} that you asked for")
        if len(self._unsolvable) < self._order.unsolvable:
            problems.append(f"{len(self._unsolvable)} of {plural(self._order.unsolvable, 'unsolvable puzzle')}")
        if not problems:
            return None
        text = f"the search found {' and '.join(problems)}"
        if stand_ins := solvable[fitting:]:
            most = plural(stand_ins[0].least, "move")
            return (
                f"{text}. In place of the rest, the set has the hardest others, of up to {most}; give a longer --budget"
            )
        return f"{text}; allow more lengths, or change --count, --size, --density or --budget"


def _written(
    maker: Maker[Puzzle], chosen: Sequence[Specimen[Puzzle]], titled: bool, shortfall: str | None, interrupted: bool
) -> PuzzleSet:
    """The file is read back, because the key must use its names for the pieces."""
    titles = [f"Board {number}" + f", {_length_text(each)}" * titled for number, each in enumerate(chosen, 1)]
    text = maker.write([each.puzzle for each in chosen], titles)
    sources = read_data(text, "<generated>", ReadOptions(family=chosen[0].puzzle.family))
    puzzles = [source.puzzle for source in sources if isinstance(source, Source)]
    key = io.StringIO()
    rows = csv.writer(key, lineterminator="\n")
    rows.writerow(["index", "solvable", "length", "lower_bound", "moves"])
    for number, (made, puzzle) in enumerate(zip(chosen, puzzles, strict=True), 1):
        moves = puzzle.from_canonical(made.puzzle.to_canonical(made.moves or ()))
        if moves and (fault := fault_of(puzzle, moves)):
            raise RuntimeError(f"generated board {number}: {fault}")
        rows.writerow([number, str(made.solvable).lower(), len(moves) or None, made.least or None, " ".join(moves)])
    lengths = [len(each.moves) if each.moves else None for each in chosen]
    return PuzzleSet(
        text=text, key=key.getvalue(), puzzles=puzzles, lengths=lengths, shortfall=shortfall, interrupted=interrupted
    )


def _length_text(specimen: Specimen[Puzzle]) -> str:
    if not specimen.solvable:
        return "unsolvable"
    return "at least " * (specimen.moves is None) + plural(specimen.least, "move")
