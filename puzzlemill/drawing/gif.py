"""A solution as an animated GIF, written frame by frame with only what changed."""

import math
from collections.abc import Hashable, Iterator, Mapping, Sequence
from functools import cache

from PIL import GifImagePlugin, Image, ImageDraw, ImageFont

from puzzlemill.core.puzzle.rules import Puzzle
from puzzlemill.core.puzzle.scene import (
    ACCENT,
    CAPTION,
    GROUND,
    MARGIN,
    Box,
    Caption,
    Circle,
    Look,
    Placement,
    Polyline,
    Shape,
    mix,
)
from puzzlemill.core.safe_text import printable
from puzzlemill.drawing.frames import MOVE_SECONDS, Corner, Replay

_OVERSAMPLING = 3
_FOOTER = 40
_KEY_ENTRY = (200, 26)
"""Its width and height in pixels."""
_TICK = 20
"""Milliseconds: the shortest delay that browsers keep to."""
_MOST_GLIDING_MOVES = 200
_GLIDE_FRAMES = 5

Region = tuple[int, int, int, int]
"""Left, top, right and bottom, in pixels."""


def animated_gif(puzzle: Puzzle, moves: Sequence[str], speed: float = 1) -> Iterator[bytes]:
    """The parts of a file that plays the moves over and over."""
    replay = Replay(puzzle, moves)
    canvas = _Canvas(replay)
    move_time = 1000 * MOVE_SECONDS / speed
    between = min(_GLIDE_FRAMES, int(move_time / 4 / _TICK)) if len(moves) <= _MOST_GLIDING_MOVES else 0
    for number, frame in enumerate(replay):
        if not number:
            canvas.move(frame.changes)
            yield from canvas.opening(frame.corner, frame.caption, max(1000, move_time))
            continue
        yield canvas.footer(frame.caption, frame.progress)
        rest = move_time - _TICK
        if frame.corner == canvas.corner:
            for places in list(_on_the_way(canvas, frame.changes, between)):
                yield canvas.board(canvas.move(places), 2 * _TICK)
                rest -= 2 * _TICK
        region = canvas.move(frame.changes)
        if frame.corner != canvas.corner:
            region = canvas.scroll(frame.corner)
        yield canvas.board(region, 2000 if frame.progress == 1 else rest)
    yield b";"


def _on_the_way(
    canvas: "_Canvas", ends: Mapping[Hashable, Placement], count: int
) -> Iterator[dict[Hashable, Placement]]:
    starts = {key: canvas.places[key] for key in ends if canvas.pieces[key].glides}
    for step in range(1, count + 1 if starts else 0):
        share = (1 - math.cos(math.pi * step / (count + 1))) / 2
        yield {key: _between(start, ends[key], share) for key, start in starts.items()}


def _between(start: Placement, end: Placement, share: float) -> Placement:
    shown = start.shown if share < 0.5 else end.shown
    return Placement(start.x + (end.x - start.x) * share, start.y + (end.y - start.y) * share, shown)


class _Canvas:
    """Knows where everything is, and encodes any region of the picture."""

    def __init__(self, replay: Replay) -> None:
        self._replay, self.pieces, self.places = replay, replay.scene.pieces, replay.homes()
        self._cell = max(22, min(80, 720 // replay.width, 400 // replay.height))
        self._sprites = _Sprites(self._cell)
        self._width = max(420 if replay.scene.key else 280, round((replay.width + 2 * MARGIN) * self._cell))
        self._height = round((replay.height + 2 * MARGIN) * self._cell)
        self._left = (self._width - replay.width * self._cell) // 2
        self._palette = self._chosen_palette()
        self.corner: Corner = (0, 0)
        self._floor = Image.new("RGB", (0, 0))

    def opening(self, corner: Corner, caption: str, delay: float) -> Iterator[bytes]:
        key = self._painted_key()
        picture = Image.new("RGB", (self._width, self._height + _FOOTER + key.height))
        picture.paste(key, (0, self._height + _FOOTER))
        picture.paste(self._painted(self.scroll(corner)))
        picture.paste(self._painted_footer(caption, 0), (0, self._height))
        header, _ = GifImagePlugin.getheader(self._indexed(picture), info={"loop": 0, "optimize": False})
        yield from header
        yield self._encoded(picture, 0, 0, delay)

    def scroll(self, corner: Corner) -> Region:
        self.corner, self._floor = corner, Image.new("RGB", (self._width, self._height), GROUND)
        for (x, y), look in self._replay.floor_in(corner):
            self._sprites.paste(self._floor, look, *self._pixel(Placement(x, y)))
        return 0, 0, self._width, self._height

    def move(self, changes: Mapping[Hashable, Placement]) -> Region:
        """Returns the region that must be painted again."""
        touched = [
            self._sprites.bounds(self.pieces[key].look, *self._pixel(place))
            for key, new in changes.items()
            for place in (self.places[key], new)
            if place.shown
        ]
        self.places.update(changes)
        lefts, tops, rights, bottoms = zip(*touched or [(0, 0, 1, 1)], strict=True)
        left, top = min(max(min(lefts), 0), self._width - 1), min(max(min(tops), 0), self._height - 1)
        return left, top, max(min(max(rights), self._width), left + 1), max(min(max(bottoms), self._height), top + 1)

    def board(self, region: Region, delay: float) -> bytes:
        return self._encoded(self._painted(region), *region[:2], delay)

    def footer(self, caption: str, progress: float) -> bytes:
        return self._encoded(self._painted_footer(caption, progress), 0, self._height, _TICK)

    def _painted(self, region: Region) -> Image.Image:
        picture = self._floor.crop(region)
        left, top = self._pixel(Placement(0, 0))
        first_x, first_y = (region[0] - left) / self._cell - 1, (region[1] - top) / self._cell - 1
        last_x, last_y = (region[2] - left) / self._cell + 1, (region[3] - top) / self._cell + 1
        for place, (look, _, _) in zip(self.places.values(), self.pieces.values(), strict=True):
            if place.shown and first_x - look.width < place.x < last_x and first_y - look.height < place.y < last_y:
                x, y = self._pixel(place)
                self._sprites.paste(picture, look, x - region[0], y - region[1])
        return picture

    def _painted_footer(self, caption: str, progress: float) -> Image.Image:
        picture = Image.new("RGB", (self._width, _FOOTER), GROUND)
        pen, margin = ImageDraw.Draw(picture), round(MARGIN * self._cell)
        pen.rectangle((margin, 0, self._width - margin, 2), mix(GROUND, CAPTION, 0.15))
        if progress:
            pen.rectangle((margin, 0, margin + (self._width - 2 * margin) * progress, 2), ACCENT)
        letters = list(map(_letter, caption))
        x = self._width // 2 - sum(advance for _, advance in letters) // 2
        for mask, advance in letters:
            picture.paste(CAPTION, (x - 2, 6), mask)
            x += advance
        return picture

    def _painted_key(self) -> Image.Image:
        entries, (across, down) = self._replay.scene.key, _KEY_ENTRY
        columns, sprites = self._width // across, _Sprites(down - 4)
        picture = Image.new("RGB", (self._width, math.ceil(len(entries) / columns) * down + 8 * bool(entries)), GROUND)
        for number, (look, meaning) in enumerate(entries):
            left, top = (self._width % across) // 2 + number % columns * across + 4, number // columns * down + 2
            sprites.paste(picture, look, left, top)
            ImageDraw.Draw(picture).text((left + down + 2, top + 11), meaning, CAPTION, font(13), "lm")
        return picture

    def _pixel(self, place: Placement) -> tuple[int, int]:
        x, y = place.x - self.corner[0], place.y - self.corner[1] + MARGIN
        return self._left + round(x * self._cell), round(y * self._cell)

    def _chosen_palette(self) -> Image.Image:
        """One palette for all frames, from a sample of everything that can appear."""
        scene = self._replay.scene
        looks = dict.fromkeys(
            [*scene.floor.values(), *(piece.look for piece in self.pieces.values()), *dict(scene.key)]
        )
        sample = Image.new("RGB", (max(self._width, len(looks) * self._cell), 2 * self._cell + _FOOTER), GROUND)
        for number, look in enumerate(looks):
            self._sprites.paste(sample, look, number * self._cell, self._cell // 2)
        sample.paste(self._painted_footer("Move 1234567890", 0.5), (0, 2 * self._cell))
        return sample.quantize(256, Image.Quantize.MEDIANCUT)

    def _indexed(self, picture: Image.Image) -> Image.Image:
        return picture.quantize(palette=self._palette, dither=Image.Dither.NONE)

    def _encoded(self, picture: Image.Image, left: int, top: int, delay: float) -> bytes:
        duration = min(max(_TICK, round(delay)), 600_000)
        parts = GifImagePlugin.getdata(self._indexed(picture), (left, top), duration=duration, disposal=1)
        encoded = b"".join(parts)
        parts.clear()  # Pillow keeps the list on a class, which only the cycle collector frees.
        return encoded


@cache
def font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    """Pillow's own, so that a picture is the same on every machine."""
    return ImageFont.load_default(max(size, 1))


@cache
def _letter(letter: str) -> tuple[Image.Image, int]:
    """A letter's mask and its advance. Laying out every caption afresh would take most of a GIF's time."""
    mask = Image.new("L", (24, 28))
    ImageDraw.Draw(mask).text((2, 20), letter, 255, font(16), anchor="ls")
    return mask, round(font(16).getlength(letter)) + 2 * (letter == " ")


class _Sprites:
    """Looks as pixels. Each is drawn once, and pasted from then on."""

    def __init__(self, cell: int) -> None:
        """`cell` is in pixels."""
        self._cell = cell
        self._drawn: dict[Look, tuple[Image.Image, int, int]] = {}

    def paste(self, picture: Image.Image, look: Look, x: int, y: int) -> None:
        sprite, left, top = self._sprite(look)
        picture.paste(sprite, (x + left, y + top), sprite)

    def bounds(self, look: Look, x: int, y: int) -> Region:
        sprite, left, top = self._sprite(look)
        return x + left, y + top, x + left + sprite.width, y + top + sprite.height

    def _sprite(self, look: Look) -> tuple[Image.Image, int, int]:
        """The picture, and its offset from the look's top left cell."""
        if look not in self._drawn:
            scale = self._cell * _OVERSAMPLING
            large = Image.new("RGBA", ((look.width + 2) * scale, (look.height + 2) * scale), GROUND + "00")
            pen = ImageDraw.Draw(large)
            for shape in (*look.shapes, look.label_text):
                _draw(pen, shape, scale)
            small = large.reduce(_OVERSAMPLING)
            box = small.getbbox() or (0, 0, 1, 1)
            self._drawn[look] = small.crop(box), box[0] - self._cell, box[1] - self._cell
        return self._drawn[look]


def _draw(pen: ImageDraw.ImageDraw, shape: Shape, scale: int) -> None:
    def pixels(*lengths: float) -> list[int]:
        return [round((length + 1) * scale) for length in lengths]

    match shape:
        case Box(x, y, width, height, colour, radius):
            pen.rounded_rectangle(pixels(x, y, x + width, y + height), round(radius * scale), colour)
        case Circle(x, y, radius, colour, stroke):
            outer = radius + stroke / 2
            box = pixels(x - outer, y - outer, x + outer, y + outer)
            pen.ellipse(box, None if stroke else colour, colour, round(stroke * scale))
        case Polyline(points, colour, stroke):
            pen.line(pixels(*(length for point in points for length in point)), colour, round(stroke * scale))
            for x, y in points:
                _draw(pen, Circle(x, y, stroke / 2, colour), scale)
        case Caption(x, y, text, colour, size):
            (across, down), height = pixels(x, y), size * scale
            pen.text(
                (across, down), printable(text), colour, font(round(height)), "mm", stroke_width=round(height / 50)
            )
