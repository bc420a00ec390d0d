"""A search tree as a textbook draws it: a board for each node, with its g, h and f and the order of its expansion."""

from collections.abc import Hashable, Iterator
from html import escape

from puzzlemill.core.errors import UsageError
from puzzlemill.core.puzzle.rules import Puzzle
from puzzlemill.core.puzzle.scene import MARGIN
from puzzlemill.core.safe_text import printable
from puzzlemill.core.solving.trace import Trace, TreeNode
from puzzlemill.drawing.frames import Replay
from puzzlemill.drawing.svg import still_svg

MOST_DRAWN = 200
"""Expansions."""
_BOARD, _GAP, _CAPTION, _DROP, _HEADING = 96, 28, 22, 52, 44
_INK, _FAINT, _ORDER, _GOAL = "#1c2433", "#8892a4", "#2563c9", "#1a8a4a"
_KEY = "Numbers give the order of expansion. Pale boards were only generated, and repeats of them are left out."


def tree_svg(puzzle: Puzzle, trace: Trace) -> str:
    """The iterations of `ida` stand one below another."""
    if len(trace.expansions) > MOST_DRAWN:
        raise UsageError(f"a tree of more than {MOST_DRAWN} expansions is too large to draw; trace fewer")
    parts, width, top = [], 720.0, float(_HEADING)
    for bound, root in trace.trees:
        heading = trace.spec if bound is None else f"{trace.spec}, with the bound {bound}"
        tree = _Tree(puzzle, root, top + _HEADING)
        parts += [_text(_GAP, top + 16, heading, 'text-anchor="start" font-size="17" font-weight="600"'), *tree.parts]
        width, top = max(width, tree.right), tree.bottom + _GAP
    key = _text(_GAP, 28, _KEY, 'text-anchor="start"')
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:g}" height="{top:g}" viewBox="0 0 {width:g} {top:g}" '
        f'font-family="system-ui,Helvetica,Arial,sans-serif" font-size="13" text-anchor="middle" fill="{_INK}">'
        f'<title>Search tree</title><rect width="100%" height="100%" fill="#fff"/>{key}{"".join(parts)}</svg>\n'
    )


class _Tree:
    """Each leaf gets a column of its own, and a parent stands over the middle of its children."""

    def __init__(self, puzzle: Puzzle, root: TreeNode, top: float) -> None:
        board = Replay(puzzle, ())
        self._puzzle, self._top = puzzle, top
        self._width = _BOARD * max(1, board.width / 6)
        self._height = round(self._width * (board.height + 2 * MARGIN) / (board.width + 2 * MARGIN))
        self._drawn = {node.state for node in _expanded(root)}
        self.parts: list[str] = []
        self.right, self.bottom = float(_GAP), top
        self._place(root, puzzle.start)

    def _place(self, node: TreeNode, state: Hashable) -> float:
        """Draw the node and all below it. Returns its middle."""
        children = [child for child in node.children if child.orders or child.state not in self._drawn]
        self._drawn.update(child.state for child in children)
        middles = [self._place(child, self._puzzle.apply(state, child.move or "")) for child in children]
        middle = (middles[0] + middles[-1]) / 2 if middles else self.right + self._width / 2
        self.right += 0 if middles else self._width + _GAP
        top = self._top + node.g * (self._height + _CAPTION + _DROP)
        foot = top + self._height + _CAPTION
        self.bottom = max(self.bottom, foot)
        for child, end in zip(children, middles, strict=True):
            colour, thickness = (_INK, 2) if child.orders or child.is_goal else (_FAINT, 1)
            line = f"M{middle:g} {foot:g}v{_DROP / 3:g}H{end:g}V{foot + _DROP:g}"
            self.parts.append(f'<path d="{line}" fill="none" stroke="{colour}" stroke-width="{thickness}"/>')
            self.parts.append(_text(end + 6, foot + _DROP - 12, child.move or "", 'text-anchor="start"'))
        self.parts += self._node(node, state, middle - self._width / 2, top)
        return middle

    def _node(self, node: TreeNode, state: Hashable, left: float, top: float) -> Iterator[str]:
        box = f'x="{left:g}" y="{top:g}" width="{self._width:g}" height="{self._height:g}"'
        opacity = 1 if node.orders or node.is_goal else 0.45
        yield f'<svg {box} opacity="{opacity}">{still_svg(self._puzzle, state)}</svg>'
        figures = {"g": node.g, "h": node.h, "f": node.f}
        caption = " ".join(f"{name}={value:g}" for name, value in figures.items() if value is not None)
        yield _text(left + self._width / 2, top + self._height + 16, caption.replace("inf", "∞"))
        if tag := ", ".join(map(str, node.orders)) or "goal" * node.is_goal:
            width, colour = 14 + 8 * len(tag), _ORDER if node.orders else _GOAL
            yield f'<rect x="{left - 14:g}" y="{top - 17:g}" width="{width}" height="22" rx="11" fill="{colour}"/>'
            yield _text(left - 14 + width / 2, top - 1, tag, 'fill="#fff" font-weight="600"')


def _expanded(node: TreeNode) -> Iterator[TreeNode]:
    if node.orders:
        yield node
        for child in node.children:
            yield from _expanded(child)


def _text(x: float, y: float, text: str, attributes: str = "") -> str:
    return f'<text x="{x:g}" y="{y:g}" {attributes}>{escape(printable(text))}</text>'
