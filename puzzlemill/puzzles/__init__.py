"""The built-in families. Each folder's `family.py` says what it offers; importing this package registers them."""

from puzzlemill.core.registry import register
from puzzlemill.puzzles.bloxorz.family import BLOXORZ
from puzzlemill.puzzles.rushhour.family import RUSH_HOUR
from puzzlemill.puzzles.tiles.family import TILES

register(RUSH_HOUR)
register(TILES)
register(BLOXORZ)
