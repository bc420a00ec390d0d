"""Pictures of puzzles and replays of solutions, all made from the `Scene` that a family describes."""

from puzzlemill.drawing.player import PLAYER_SCRIPT, PLAYER_STYLE, player_html, player_page, still_html
from puzzlemill.drawing.svg import animated_svg, still_svg

__all__ = ["PLAYER_SCRIPT", "PLAYER_STYLE", "animated_svg", "player_html", "player_page", "still_html", "still_svg"]
