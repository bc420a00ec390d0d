"""Sokoban's files, for sokoban.py and sokoban_compiled.py: levels in the usual XSB form, and solutions in LURD."""

import math
import re

STEPS = {"l": (0, -1), "u": (-1, 0), "r": (0, 1), "d": (1, 0)}
_SPELLINGS = str.maketrans("-_pPbB", "  @+$*")
"""Other ways of writing floor, the player and boxes."""
_ROW = re.compile(r"(?=.*#)[ \t_\d(-]*[#*B][#@+$*.pPbB \t_\d()|-]*")


class SokobanFiles:
    """What both families have in common. A cell is a number, and only those that the player can get to have one."""

    def __init__(self, rows):
        """`#` wall, `@` player, `$` box, `.` goal, `*` box on a goal, `+` player on a goal."""
        marks = {(row, col): mark for row, line in enumerate(rows) for col, mark in enumerate(line)}
        places = [place for place, mark in marks.items() if mark in "@+"]
        if len(places) != 1:
            raise ValueError(f"a level needs one player, and this has {len(places)}")
        for row, col in places:
            for down, across in STEPS.values():
                if (beside := (row + down, col + across)) not in marks:
                    raise ValueError(f"the wall is open at row {row + 1}, column {col + 1} of the level")
                if marks[beside] != "#" and beside not in places:
                    places.append(beside)
        if any(mark in "$." and place not in places for place, mark in marks.items()):
            raise ValueError("a box or a goal is outside the walls")
        self.lines, self.places = rows, places
        self.boxes = [cell for cell, place in enumerate(places) if marks[place] in "$*"]
        self.goals = [cell for cell, place in enumerate(places) if marks[place] in ".*+"]
        if len(self.boxes) != len(self.goals):
            raise ValueError(f"the level has {len(self.boxes)} boxes and {len(self.goals)} goals")
        # For each cell, the cells to the left, up, right and down; -1 is a wall. The player starts on cell 0.
        cells = {place: cell for cell, place in enumerate(places)}
        self.beside = [[cells.get((row + y, col + x), -1) for y, x in STEPS.values()] for row, col in places]
        self.pushes = self._pushes_to_a_goal()

    def _pushes_to_a_goal(self):
        """For a lone box on each cell, found by pulling one away from the goals. Infinite if it is stuck there."""
        pushes, queue = [0 if cell in self.goals else math.inf for cell in range(len(self.places))], list(self.goals)
        for cell in queue:
            for direction, before in enumerate(self.beside[cell]):
                if before >= 0 and self.beside[before][direction] >= 0 and pushes[before] == math.inf:
                    pushes[before] = pushes[cell] + 1
                    queue.append(before)
        return pushes

    @classmethod
    def read(cls, text):
        """A level is a block of rows. Titles, comments and solutions may stand between levels."""
        rows = []
        for number, line in enumerate([*text.splitlines(), ""], 1):
            board = line.partition(";")[0].rstrip()
            if _ROW.fullmatch(board):
                rows += _written_out(board).translate(_SPELLINGS).expandtabs().removesuffix("|").split("|")
            elif rows:
                if any(mark in "".join(rows) for mark in "@+$*."):  # Else it is a rule, such as `#####`.
                    yield cls._level(rows, number - 1)
                rows = []

    @classmethod
    def _level(cls, rows, last_line):
        indent = min(len(row) - len(row.lstrip()) for row in rows)
        try:
            return cls([row[indent:].rstrip() for row in rows])
        except ValueError as error:
            return ValueError(f"the level that ends on line {last_line}: {error}")

    def write(self):
        return "\n".join(self.lines) + "\n"

    def draw(self, player, boxes):
        grid = [list(line) for line in self.lines]
        for cell, (row, col) in enumerate(self.places):
            marks = "@+" if cell == player else "$*" if cell in boxes else "-."
            grid[row][col] = marks[cell in self.goals]
        return "\n".join(map("".join, grid))

    def read_moves(self, lines):
        """A push is a capital, but not every program writes it so. `3r` is `rrr`."""
        state = self.start
        for line in lines:
            letters = "".join(line.partition(";")[0].split())
            if re.match(r"solution|\w+:", letters, re.IGNORECASE):  # A heading, which the moves may follow.
                letters = letters.partition(":")[2] if letters.lower().startswith("solution") else ""
            if wrong := re.search(r"[^lurdLURD\d()]", letters):
                raise ValueError(f"{wrong[0]!r} is no move; use l, u, r and d")
            for letter in _written_out(letters):
                move = next((move for move in self.legal_moves(state) if move.lower() == letter.lower()), letter)
                yield move
                state = self.apply(state, move)

    def write_moves(self, moves):
        return "".join(moves)


def _written_out(text):
    """Without run lengths: `3#` is `###`, and `2(ur)` is `urur`."""
    for pattern in (r"(\d+)([^\d()])", *[r"(\d*)\(([^()]*)\)"] * text.count("(")):
        if sum(int(count or 1) * len(part) for count, part in re.findall(pattern, text)) > 1_000_000:
            raise ValueError("a line may stand for a million characters at most")
        text = re.sub(pattern, lambda found: int(found[1] or 1) * found[2], text)
    if re.search(r"[\d()]", text):
        raise ValueError("a count or a bracket has nothing to repeat")
    return text
