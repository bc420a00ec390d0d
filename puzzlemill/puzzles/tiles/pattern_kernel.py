"""One iteration of IDA* on pattern databases, compiled.

Look-ups wait on memory, so the search takes a *wave* of nodes from its stack at a time, and starts a look-up for each
of their children before it reads any. A move changes only the groups that hold the moved tile. These are looked up in
rounds, and a child that one round cuts off is spared the others.

A node has these words:

    BOARD    the tile on each cell, a byte each, with 0 for the blank
    SLACK    a byte for each partition: 128 + (the bound - the depth - its estimate) / 2, so a clear top bit cuts off
    FIGURES  a byte each for the blank's cell, the depth and the number of given moves; then the automaton's state
    PATH     two bits for each move. While the depth is below the number of given moves, the path is only followed
    GROUPS   a word for each group: its set and its order (see `pattern_index`), and its distance
"""

from typing import NamedTuple

from puzzlemill.puzzles.tiles.pattern_index import FIRST_ROW_SHIFT, LOW_BITS, LOW_MASK, SIZE_SHIFT, Index
from puzzlemill.search.jit import Ints, inline, kernel
from puzzlemill.search.machine import at, count_bits, load_line, prefetch, store_line
from puzzlemill.search.space import EXHAUSTED, FOUND, PAUSED, Array, Step

WAVE = 64
BOARD, SLACK, FIGURES, PATH, GROUPS = 0, 4, 6, 7, 14
DEPTH, GIVEN, STATE = 8, 16, 32
_TAKEN = 1 << 24
"""Set in the figures, for the rest of a wave, when a child takes a node."""
ORDER, DISTANCE = 32, 48
_SET_MASK = (1 << ORDER) - 1
_TOP_BITS = 0x8080808080808080 - (1 << 64)
MOST_PARTITIONS = 16

_WORD, _REFLECTION, _START, _ROW_BITS, _COST, _MORE, PROBE = 0, 1, 2, 3, 4, 6, 8
"""A probe says how to look a group up: its word in a node; where its reflection begins in `reflections`; the bit of
`bits` that its entries count from; the bits of a row; two words to take from the slack if its distance rises; and
whether the next probe is for the same tile."""
_PARENT, _MOVE, _CELL, _BLANK, _CHILD_SLACK, _CHILD_FIGURES, _NODE, CHILD = 0, 1, 2, 3, 4, 6, 7, 8
"""A child, until it has a node: the tile moves from _CELL to _BLANK."""
_OWNER, _PROBE, _GROUP, _ENTRY, LOOKUP = 0, 1, 2, 3, 4
"""A look-up: its child, its probe, the group's word after the move, and the bit to read."""


class Guide(NamedTuple):
    """What the searches for one goal share."""

    index: Index  # type: ignore[assignment]
    bits: Array
    automaton: Array
    neighbours: Array
    reflections: Array
    probes: Array
    first_probes: Array
    """Where each tile's probes begin."""
    node_words: int


class Frontier(NamedTuple):
    """The state of one search. A node is known by where it begins in `pool`; the one at 0 takes unwanted writes."""

    pool: Array
    stack: Array
    """The nodes that are still to be expanded."""
    free: Array
    sizes: Array
    """The lengths of `stack` and `free`."""
    children: Array
    survivors: Array
    lookups: Array


@inline
def _moved(index: Index, group: int, cell: int, target: int) -> int:
    """The group's word after its tile on `cell` has moved to `target`, with the distance as it was."""
    old = count_bits(group & (1 << (cell & 63)) - 1)
    group ^= 1 << (cell & 63) | 1 << (target & 63)
    new, order = count_bits(group & (1 << (target & 63)) - 1), group >> ORDER & 0xFFFF
    return group ^ (order ^ at(index.reorderings, order << 6)[old << 3 | new]) << ORDER


@inline
def _row(index: Index, group: int, blank: int) -> int:
    number = at(index.highs, 0)[(group & _SET_MASK) >> LOW_BITS] + at(index.lows, 0)[group & LOW_MASK]
    regions = at(index.regions, 2 * number)
    return (regions[1] >> FIRST_ROW_SHIFT) + (regions[blank >> 4] >> (4 * blank & 63) & 15)


@inline
def _entry(index: Index, probe: Ints, group: int, blank: int) -> int:
    return probe[_START] + _row(index, group, blank) * probe[_ROW_BITS] + (group >> ORDER & 0xFFFF)


@inline
def _bit(guide: Guide, entry: int) -> int:
    return at(guide.bits, entry >> 6)[0] >> (entry & 63) & 1


@kernel
def measure(guide: Guide, groups: Array, cells: Array, blank: int, node: Array, estimates: Array) -> None:
    """Fill in the node's groups, and add their distances to `estimates`, which has a byte for each partition.

    `cells` has the cell of each tile. A line of `groups` has a probe's place, the group's first order, the colour of
    its goal (see `_colour`), its size, and its tiles in the order of their reflected goal cells.
    """
    for number in range(len(groups)):
        probe, order, odd, size = (
            at(guide.probes, groups[number, 0]),
            groups[number, 1],
            groups[number, 2],
            groups[number, 3],
        )
        reflection, taken, weight = at(guide.reflections, probe[_REFLECTION]), 0, 1
        for member in range(size):
            cell = reflection[cells[groups[number, 4 + member]]]
            order += weight * count_bits(taken >> cell)
            taken, weight, odd = taken | 1 << cell, weight * (member + 1), odd ^ _colour(guide, cell)
        group = order << ORDER | size - 1 << SIZE_SHIFT | taken
        distance = _distance(guide, probe, group, reflection[blank], odd)
        node[probe[_WORD]] = distance << DISTANCE | group
        estimates[0] += distance * probe[_COST]
        estimates[1] += distance * probe[_COST + 1]


@inline
def _colour(guide: Guide, cell: int) -> int:
    """The cell's colour on a chessboard: the parity of its way to the top left corner."""
    colour = 0
    while cell:
        cell, colour = max(guide.neighbours[4 * cell], guide.neighbours[4 * cell + 2]), 1 - colour
    return colour


@inline
def _distance(guide: Guide, probe: Ints, group: int, blank: int, odd: int) -> int:
    """Walk the group down to its goal, where no move leads further down, and count the moves."""
    distance = step = 0
    while step < len(guide.neighbours):
        cell, target = step >> 2, guide.neighbours[step]
        step += 1
        if target < 0 or not group >> cell & ~group >> target & 1:
            continue
        if _row(guide.index, group, target) == _row(guide.index, group, blank):
            moved = _moved(guide.index, group, cell, target)
            before, after = _entry(guide.index, probe, group, blank), _entry(guide.index, probe, moved, cell)
            if _bit(guide, before) ^ _bit(guide, after) != odd:
                group, blank, odd, distance, step = moved, cell, 1 - odd, distance + 1, 0
    return distance


@kernel
def advance(guide: Guide, frontier: Frontier, bound: int, quota: int) -> Step:
    """Go on with the search until it has generated `quota` nodes. A goal that is found is put first on the stack."""
    expanded = generated = 0
    while frontier.sizes[0] and generated < quota:
        count = min(frontier.sizes[0], WAVE)
        frontier.sizes[0] -= count
        parents = at(frontier.stack, frontier.sizes[0])
        children, followed = _branch(guide, frontier, parents, count)
        expanded, generated = expanded + count - followed, generated + children - followed
        _describe(guide, frontier, children)
        begin, end = 0, children
        while begin < end:
            _start_lookups(guide, frontier, begin, end)
            begin, end = end, _finish_lookups(guide, frontier, begin, end)
        survivors = _give_nodes(guide, frontier, children)
        goal = _update_nodes(guide, frontier, survivors, end, bound)
        if goal:
            frontier.stack[0] = goal
            return FOUND, expanded, generated
        _restack(frontier, parents, count, survivors)
    return PAUSED if frontier.sizes[0] else EXHAUSTED, expanded, generated


@inline
def _branch(guide: Guide, frontier: Frontier, parents: Ints, count: int) -> tuple[int, int]:
    """List the parents' moves. Returns their number, and how many of them only follow a given path."""
    children = followed = 0
    for number in range(count):
        parent = parents[number]
        node = at(frontier.pool, parent)
        states, depth = at(guide.automaton, 4 * (node[FIGURES] >> STATE)), node[FIGURES] >> DEPTH & 255
        if depth < node[FIGURES] >> GIVEN & 255:
            child, move = at(frontier.children, children * CHILD), node[PATH + (depth >> 5)] >> (2 * depth & 63) & 3
            child[_PARENT], child[_MOVE] = parent, move
            children, followed = children + (states[move] >= 0), followed + (states[move] >= 0)
        else:
            for move in range(4):
                child = at(frontier.children, children * CHILD)
                child[_PARENT], child[_MOVE] = parent, move
                children += states[move] >= 0
    return children, followed


@inline
def _describe(guide: Guide, frontier: Frontier, children: int) -> None:
    """Fill the children in, and list the first look-up of each."""
    for number in range(children):
        child, lookup = at(frontier.children, number * CHILD), at(frontier.lookups, number * LOOKUP)
        node, move = at(frontier.pool, child[_PARENT]), child[_MOVE]
        figures, blank = node[FIGURES], node[FIGURES] & 255
        cell, state = at(guide.neighbours, 4 * blank)[move], at(guide.automaton, 4 * (figures >> STATE))[move]
        child[_CELL], child[_BLANK], child[_NODE] = cell, blank, 0
        child[_CHILD_SLACK], child[_CHILD_SLACK + 1] = node[SLACK], node[SLACK + 1]
        child[_CHILD_FIGURES] = state << STATE | (figures & 0xFFFF00) + (1 << DEPTH) | cell
        lookup[_OWNER], lookup[_PROBE] = number * CHILD, at(guide.first_probes, 0)[_tile(node, cell)]


@inline
def _tile(node: Ints, cell: int) -> int:
    return node[BOARD + (cell >> 3)] >> (8 * cell & 63) & 255


@inline
def _start_lookups(guide: Guide, frontier: Frontier, begin: int, end: int) -> None:
    for number in range(begin, end):
        lookup = at(frontier.lookups, number * LOOKUP)
        child, probe = at(frontier.children, lookup[_OWNER]), at(guide.probes, lookup[_PROBE])
        reflection = at(guide.reflections, probe[_REFLECTION])
        cell, target = reflection[child[_CELL]], reflection[child[_BLANK]]
        group = _moved(guide.index, at(frontier.pool, child[_PARENT])[probe[_WORD]], cell, target)
        entry = _entry(guide.index, probe, group, cell)
        lookup[_GROUP], lookup[_ENTRY] = group, entry
        prefetch(guide.bits, entry >> 6)


@inline
def _finish_lookups(guide: Guide, frontier: Frontier, begin: int, end: int) -> int:
    """Read this round's bits, list the next round after it, and return where that ends."""
    listed = end
    for number in range(begin, end):
        lookup, following = at(frontier.lookups, number * LOOKUP), at(frontier.lookups, listed * LOOKUP)
        owner, place, group = lookup[_OWNER], lookup[_PROBE], lookup[_GROUP]
        child, probe = at(frontier.children, owner), at(guide.probes, place)
        rises = ~((group >> DISTANCE) + 1 >> 1 ^ _bit(guide, lookup[_ENTRY])) & 1
        low, high = child[_CHILD_SLACK] - rises * probe[_COST], child[_CHILD_SLACK + 1] - rises * probe[_COST + 1]
        lookup[_GROUP], child[_CHILD_SLACK], child[_CHILD_SLACK + 1] = group + (2 * rises - 1 << DISTANCE), low, high
        following[_OWNER], following[_PROBE] = owner, place + PROBE
        listed += (low & high & _TOP_BITS == _TOP_BITS) & probe[_MORE]
    return listed


@inline
def _give_nodes(guide: Guide, frontier: Frontier, children: int) -> int:
    """List the children within the bound. A parent's first takes over its node, and the others get copies of it."""
    survivors, count, previous = at(frontier.survivors, 0), 0, 0
    for number in range(children):
        child = at(frontier.children, number * CHILD)
        survivors[count] = number * CHILD
        count += child[_CHILD_SLACK] & child[_CHILD_SLACK + 1] & _TOP_BITS == _TOP_BITS
    for number in range(count):
        child = at(frontier.children, survivors[number])
        node = parent = child[_PARENT]
        if parent == previous:
            frontier.sizes[1] -= 1
            node = frontier.free[frontier.sizes[1]]
            for word in range(0, guide.node_words, 8):
                store_line(frontier.pool, node + word, load_line(frontier.pool, parent + word))
        child[_NODE], previous = node, parent
    return count


@inline
def _update_nodes(guide: Guide, frontier: Frontier, survivors: int, lookups: int, bound: int) -> int:
    """Make the survivors' moves in their nodes. Returns one that is the goal, or 0."""
    for number in range(lookups):
        lookup = at(frontier.lookups, number * LOOKUP)
        node = at(frontier.pool, at(frontier.children, lookup[_OWNER])[_NODE])
        node[at(guide.probes, lookup[_PROBE])[_WORD]] = lookup[_GROUP]
    for number in range(survivors):
        child = at(frontier.children, at(frontier.survivors, 0)[number])
        node, cell, blank, figures = at(frontier.pool, child[_NODE]), child[_CELL], child[_BLANK], child[_CHILD_FIGURES]
        tile, step = _tile(node, cell), (figures >> DEPTH & 255) - 1
        node[BOARD + (cell >> 3)] ^= tile << (8 * cell & 63)
        node[BOARD + (blank >> 3)] ^= tile << (8 * blank & 63)
        node[PATH + (step >> 5)] |= child[_MOVE] << (2 * step & 63)
        node[SLACK], node[SLACK + 1], node[FIGURES] = child[_CHILD_SLACK], child[_CHILD_SLACK + 1], figures | _TAKEN
        prefetch(guide.automaton, 4 * (figures >> STATE))
        if step + 1 + 2 * (child[_CHILD_SLACK] & 127) == bound:
            return child[_NODE]
    return 0


@inline
def _restack(frontier: Frontier, parents: Ints, count: int, survivors: int) -> None:
    """Free the parents that no child took over, and put the survivors on the stack in their place."""
    free, freed = at(frontier.free, frontier.sizes[1]), 0
    for number in range(count):
        free[freed] = parents[number]
        freed += not at(frontier.pool, parents[number])[FIGURES] & _TAKEN
    for number in range(survivors):
        parents[number] = at(frontier.children, at(frontier.survivors, 0)[number])[_NODE]
        at(frontier.pool, parents[number])[FIGURES] ^= _TAKEN
    frontier.sizes[0] += survivors
    frontier.sizes[1] += freed
