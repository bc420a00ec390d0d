"""Every kind of picture shows the states that the rules give."""

import io
import json
import random
import re
import tracemalloc
from dataclasses import replace
from html.parser import HTMLParser
from itertools import accumulate, product
from xml.etree import ElementTree

import pytest
from PIL import Image, ImageChops

from puzzlemill.drawing import animated_svg, player_html, player_page, still_html, still_svg
from puzzlemill.drawing.frames import Replay
from puzzlemill.drawing.gif import animated_gif
from puzzlemill.drawing.text import coloured_frames, key_lines, plain_frames, window_for
from puzzlemill.puzzles.bloxorz.rules import GOAL, HEAVY, LIGHT, NORMAL, SPLIT, Bloxorz, Button, Target
from puzzlemill.puzzles.rushhour.rules import Car, RushHour
from puzzlemill.puzzles.tiles.rules import Tiles

HOSTILE = "<b>'&\"\x1b</script>"
CARS = {"X": Car(1, 1, 2, True), "A": Car(0, 0, 2, False), "B": Car(3, 0, 3, True)}
STAGE = Bloxorz.build(
    {**dict.fromkeys(product(range(4), range(5)), NORMAL), (0, 4): 1, (3, 6): GOAL},
    ((1, 1), (1, 1)),
    {
        (1, 2): Button(LIGHT, (Target((3, 5)), Target((0, 0)))),
        (2, 4): Button(HEAVY, (Target((2, 5)),)),
        (3, 1): Button(SPLIT, (Target((0, 1)), Target((2, 3)))),
    },
)
PUZZLES = [RushHour.build(4, 5, CARS, red="X", walls=[(0, 3)], exit="left"), Tiles.build(3, 4, range(12)), STAGE]
each_family = pytest.mark.parametrize("puzzle", PUZZLES, ids=lambda puzzle: puzzle.family)


def walk(puzzle, length):
    rng, state, moves = random.Random(1), puzzle.start, []
    for _ in range(length):
        moves.append(rng.choice(puzzle.legal_moves(state)))
        state = puzzle.apply(state, moves[-1])
    return moves


def states_of(puzzle, moves):
    return list(accumulate(moves, puzzle.apply, initial=puzzle.start))


def wide_stage(side):
    return Bloxorz.build({**dict.fromkeys(product(range(side), repeat=2), NORMAL), (0, 1): GOAL}, ((0, 0), (0, 0)))


def elements(html):
    found, parser = [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: found.append((tag, dict(attributes)))
    parser.feed(html)
    return found


def last_picture(gif, puzzle):
    """Without its caption and key. A cell has 80 pixels."""
    picture = Image.open(io.BytesIO(b"".join(gif)))
    picture.seek(picture.n_frames - 1)
    return picture.convert("RGB").crop((0, 0, picture.width, 80 * puzzle.size[0] + 48))


@each_family
def test_frames_agree_with_the_rules_own_sketch(puzzle):
    moves = walk(puzzle, 150)
    pictures = {caption.partition(":")[0]: lines for lines, caption in plain_frames(Replay(puzzle, moves))}
    for lines, state in zip(pictures.values(), states_of(puzzle, moves), strict=True):
        picture = "\n".join(lines)
        if puzzle is STAGE:  # A sketch has no links, and its cubes have no names.
            picture = re.sub(r"(?<=\S)\d", "", picture).translate(str.maketrans("PQ+", "BB#"))
        assert [line.split() for line in picture.split("\n")] == [
            line.split() for line in puzzle.sketch(state).split("\n")
        ]


def test_the_block_is_seen_in_every_form():
    frames = Replay(STAGE, walk(STAGE, 150))
    shown = {key for frame in frames for key, place in frame.changes.items() if place.shown}
    assert shown >= {"upright", "across", "along", "P", "Q", (3, 5), (0, 0)}


def test_captions_say_what_moves_where():
    def actions(puzzle, *moves):
        return [frame.caption.partition(": ")[2] for frame in Replay(puzzle, moves)][1:]

    assert actions(PUZZLES[1], "D", "R", "U", "L") == ["4 up", "5 left", "1 down", "4 right"]
    assert actions(PUZZLES[0], "X+2", "A+1", "A-1", "X-1") == ["X right 2", "A down 1", "A up 1", "X left 1"]
    assert actions(STAGE, "R", "L", "R") == ["roll right, bridges switch", "roll left", "roll right, bridges switch"]


def test_a_split_shows_its_landing_first_and_each_cube_keeps_its_letter():
    moves = ["D", "2U", "2U", "1D", "1R"]  # `1D` makes the cubes trade numbers.
    frames = list(plain_frames(Replay(STAGE, moves)))

    def cells_of(letter, frame):
        rows = enumerate(frames[frame][0])
        return [(row, match.start() // 3) for row, line in rows for match in re.finditer(letter, line)]

    assert frames[1][1] == "Move 1 of 5: roll down onto a split button"
    assert frames[2][1] == "Move 1 of 5: the block splits"
    assert (cells_of("B", 1), cells_of("B", 2)) == ([(2, 1), (3, 1)], [])
    assert [cells_of("P", frame) for frame in (2, 4, 5)] == [[(0, 1)], [(0, 1)], [(1, 1)]]
    assert [cells_of("Q", frame) for frame in (2, 4, 5)] == [[(2, 3)], [(0, 3)], [(0, 3)]]
    assert frames[6][1] == "Move 5 of 5: cube Q right"


def test_buttons_share_a_number_with_their_targets_and_every_output_has_the_key():
    replay = Replay(STAGE, [])
    ((lines, _),) = plain_frames(replay)
    assert sorted(re.findall(r"\S\d", " ".join(lines))) == ["#1", "+3", "+3", ".1", ".2", "@3", "o1", "x2"]
    terminal = "".join(segment.text for line in key_lines(replay, 80, coloured=True) for segment in line)
    for output in (terminal, player_html(STAGE, []), still_html(STAGE), "".join(animated_svg(STAGE, []))):
        assert "split button" in output
        assert "bridge of button 1" in output
    plain = replace(STAGE, buttons={(3, 5): Button(LIGHT, ())})
    with_key, with_less = (Image.open(io.BytesIO(b"".join(animated_gif(each, [])))) for each in (STAGE, plain))
    assert with_key.height > with_less.height


@each_family
def test_the_patches_of_a_gif_add_up_to_the_last_state(puzzle, monkeypatch):
    moves = walk(puzzle, 25)
    played = last_picture(animated_gif(puzzle, moves), puzzle)
    end = states_of(puzzle, moves)[-1]
    monkeypatch.setattr("puzzlemill.drawing.gif.Replay", lambda puzzle, moves: Replay(puzzle, moves, state=end))
    assert ImageChops.difference(played, last_picture(animated_gif(puzzle, []), puzzle)).getbbox() is None


@each_family
def test_an_animated_svg_has_a_value_for_each_of_its_times_in_order(puzzle):
    root = ElementTree.fromstring("".join(animated_svg(puzzle, walk(puzzle, 30))))
    animations = [each for each in root.iter() if each.get("keyTimes")]
    assert len(animations) > 31
    for each in animations:
        times = list(map(float, each.get("keyTimes").split(";")))
        assert times == sorted(times)
        assert (times[0], times[-1], len(times)) == (0, 1, len(each.get("values").split(";")))


def test_names_stay_text_and_a_player_needs_nothing_inline():
    puzzle, moves = RushHour.build(2, 4, {HOSTILE: Car(0, 0, 2, True)}, red=HOSTILE), [HOSTILE + "+2"]
    shown = HOSTILE.replace("\x1b", "\\x1b")
    for svg in (still_svg(puzzle), "".join(animated_svg(puzzle, moves))):
        assert shown in ElementTree.fromstring(svg).itertext()
    found = elements(player_html(puzzle, moves))
    assert not {"b", "script", "style"} & {tag for tag, _ in found}
    assert not [name for _, names in found for name in names if name in ("id", "style") or name.startswith("on")]
    assert json.loads(found[0][1]["data-frames"])["captions"][-1] == f"Move 1 of 1: {shown} right 2. Solved"
    assert [tag for tag, _ in elements(player_page(puzzle, moves, HOSTILE)) if tag in ("b", "script")] == ["script"]
    for lines, caption in coloured_frames(Replay(puzzle, moves), 80, 24):
        assert (caption + "".join(segment.text for line in lines for segment in line)).isprintable()


def test_the_window_follows_the_block_over_the_largest_stage():
    stage, moves = wide_stage(500), ["R", "R", "D", "D"] * 160
    replay = Replay(stage, moves, window=window_for(80, 20))
    for lines, _ in plain_frames(replay):
        assert len(lines) == 20
        assert "B" in "".join(lines)
    assert len(player_html(stage, moves)) < 3_000_000
    assert len(still_svg(stage)) < 100_000


@pytest.mark.parametrize("output", [animated_svg, lambda *given: [player_html(*given)]], ids=["svg", "html"])
def test_ten_thousand_moves_take_little_memory(output):
    moves = ["R", "L"] * 5000
    tracemalloc.start()
    size = sum(map(len, output(PUZZLES[1], moves)))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert size < 1_000_000
    assert peak < 20_000_000


def test_a_gif_is_written_while_the_moves_are_played():
    parts = animated_gif(PUZZLES[1], ["R", "L"] * 50 + ["illegal"] * 9900)
    sizes = [len(next(parts)) for _ in range(150)]
    assert max(sizes[10:]) < max(sizes) / 3
