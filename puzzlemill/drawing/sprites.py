"""Looks and text as pixels. Each is drawn once, and pasted from then on."""

from functools import cache

from PIL import Image, ImageDraw, ImageFont

from puzzlemill.core.puzzle.scene import GROUND, Box, Caption, Circle, Look, Polyline, Shape
from puzzlemill.core.safe_text import printable

_OVERSAMPLING = 3

Font = ImageFont.FreeTypeFont | ImageFont.ImageFont


@cache
def font(size: int) -> Font:
    """Pillow's own, so that a picture is the same on every machine."""
    return ImageFont.load_default(max(size, 1))


class Sprites:
    def __init__(self, cell: int) -> None:
        """`cell` is in pixels."""
        self._cell = cell
        self._drawn: dict[Look, tuple[Image.Image, int, int]] = {}
        self._letters: dict[tuple[str, Font], tuple[Image.Image, int]] = {}

    def paste(self, picture: Image.Image, look: Look, x: int, y: int) -> None:
        sprite, left, top = self._sprite(look)
        picture.paste(sprite, (x + left, y + top), sprite)

    def bounds(self, look: Look, x: int, y: int) -> tuple[int, int, int, int]:
        sprite, left, top = self._sprite(look)
        return x + left, y + top, x + left + sprite.width, y + top + sprite.height

    def write(self, picture: Image.Image, text: str, face: Font, colour: str, at: tuple[int, int]) -> None:
        """`at` is the middle of the baseline. Laying out every caption afresh would take most of a GIF's time."""
        letters = [self._letter(letter, face) for letter in text]
        x = at[0] - sum(advance for _, advance in letters) // 2
        for mask, advance in letters:
            picture.paste(colour, (x - 2, at[1] - 20), mask)
            x += advance

    def _letter(self, letter: str, face: Font) -> tuple[Image.Image, int]:
        if (letter, face) not in self._letters:
            mask = Image.new("L", (24, 28))
            ImageDraw.Draw(mask).text((2, 20), letter, 255, face, anchor="ls")
            self._letters[letter, face] = mask, round(face.getlength(letter)) + 2 * (letter == " ")
        return self._letters[letter, face]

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
