"""One iteration of IDA* on pattern databases, compiled.

Look-ups wait on memory, so the search takes a *wave* of nodes from its stack at a time, and starts a look-up for each
of their children before it reads any. A move changes only the groups that hold the moved tile. One of these is looked
up first, and the others only if the child survives that.

Only a *tight* partition, whose estimate leaves no slack, can cut a child off, and it stays tight all along a path. Once
there is one, groups that count in no tight partition are never looked up again: they would save fewer nodes than they
cost. The slack of their partitions is then too high, which is safe.

A node has these words:

    BOARD    the tile on each cell, a byte each, with 0 for the blank
    SLACK    a byte for each partition: 128 + (the bound - the depth - its estimate) / 2, so a clear top bit cuts off
    FIGURES  a byte each for the blank's cell, the depth and the number of given moves; then the automaton's state
    WATCHED  a bit for each group that is still looked up
    PATH     two bits for each move. While the depth is below the number of given moves, the path is only followed
    GROUPS   a word for each group: its set and its order (see `pattern_index`), and its distance
"""

from typing import NamedTuple

from puzzlemill.puzzles.tiles.pattern_index import FIRST_ROW_SHIFT, LOW_BITS, LOW_MASK, SIZE_SHIFT, Index
from puzzlemill.search.jit import Ints, inline, kernel
from puzzlemill.search.machine import (
    at,
    count_bits,
    equal,
    lowest_bit,
    prefetch,
    wrapping_add,
    wrapping_multiply,
)
from puzzlemill.search.space import EXHAUSTED, FOUND, PAUSED, SPENT, Array, Step
from puzzlemill.search.vectors import load_line, store

WAVE = 48
BOARD, SLACK, WATCHED, FIGURES, PATH, GROUPS = 0, 4, 6, 7, 8, 15
DEPTH, GIVEN, STATE = 8, 16, 32
_TAKEN = 1 << 24
"""Set in the figures, for the rest of a wave, when a child takes a node."""
ORDER, DISTANCE = 32, 48
_SET_MASK = (1 << ORDER) - 1
_TOP_BITS = 0x8080808080808080 - (1 << 64)
_LOW_BITS = 0x0101010101010101
_GATHER = 0x0102040810204080
"""Multiplying by it collects the low bit of each byte in the top byte."""
MOST_PARTITIONS = 16

_REFLECTION, _START, _ORDER_BITS, _COST, PROBE = 0, 1, 2, 3, 8
"""A probe says how to look a group up: where its reflection begins in `reflections`; the bit of `bits` that its entries
count from; the bits of an order; and two words to take from the slack if its distance rises."""
_PARENT, _MOVE, _CELL, _BLANK, _CHILD_SLACK, _CHILD_FIGURES, _NODE, CHILD = 0, 1, 2, 3, 4, 6, 7, 8
"""A child, until it has a node: the tile moves from _CELL to _BLANK."""
_OWNER, _PENDING, _GROUP, _ENTRY, _REGIONS, _VACATED, LOOKUP = range(7)
"""A look-up: its child; the groups that are still to do, this one first; the group's new word; the bit to read; where
its set is in `regions`; and the blank's new cell, reflected."""


class Guide(NamedTuple):
    """What the searches for one goal share."""

    index: Index  # type: ignore[assignment]
    bits: Array
    automaton: Array
    neighbours: Array
    reflections: Array
    probes: Array
    groups_of_tile: Array
    """For each tile, a bit for each group that holds it."""
    groups_of_partitions: Array
    """For each word of the slack and each set of its partitions, a bit for each of their groups."""
    goal: Array
    goal_blank: int
    """The blank's goal cell. If that is not cell 0, a board alone can't tell the blank from tile 0."""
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
def _regions_at(index: Index, group: int) -> int:
    return 2 * (at(index.highs, 0)[(group & _SET_MASK) >> LOW_BITS] + at(index.lows, 0)[group & LOW_MASK])


@inline
def _row(regions: Ints, blank: int) -> int:
    return (regions[1] >> FIRST_ROW_SHIFT) + (regions[blank >> 4] >> (4 * blank & 63) & 15)


@inline
def _order_start(probe: Ints, group: int) -> int:
    """The bit of row 0 for the group's order."""
    return probe[_START] + (group >> ORDER & 0xFFFF) * probe[_ORDER_BITS]


@inline
def _entry(index: Index, probe: Ints, group: int, blank: int) -> int:
    return _order_start(probe, group) + _row(at(index.regions, _regions_at(index, group)), blank)


@inline
def _bit(guide: Guide, entry: int) -> int:
    return at(guide.bits, entry >> 6)[0] >> (entry & 63) & 1


@kernel
def measure(guide: Guide, groups: Array, cells: Array, blank: int, node: Array, estimates: Array) -> None:
    """Fill in the node's groups, and add their distances to `estimates`, which has a byte for each partition.

    `cells` has the cell of each tile. A line of `groups` has the group's first order, the colour of its goal (see
    `_colour`), its size, and its tiles in the order of their reflected goal cells.
    """
    for number in range(len(groups)):
        probe, order, odd, size = (
            at(guide.probes, number * PROBE),
            groups[number, 0],
            groups[number, 1],
            groups[number, 2],
        )
        reflection, taken, weight = at(guide.reflections, probe[_REFLECTION]), 0, 1
        for member in range(size):
            cell = reflection[cells[groups[number, 3 + member]]]
            order += weight * count_bits(taken >> cell)
            taken, weight, odd = taken | 1 << cell, weight * (member + 1), odd ^ _colour(guide, cell)
        group = order << ORDER | size - 1 << SIZE_SHIFT | taken
        distance = _distance(guide, probe, group, reflection[blank], odd)
        node[GROUPS + number] = distance << DISTANCE | group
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
        if _entry(guide.index, probe, group, target) == _entry(guide.index, probe, group, blank):
            moved = _moved(guide.index, group, cell, target)
            before, after = _entry(guide.index, probe, group, blank), _entry(guide.index, probe, moved, cell)
            if _bit(guide, before) ^ _bit(guide, after) != odd:
                group, blank, odd, distance, step = moved, cell, 1 - odd, distance + 1, 0
    return distance


@kernel
def advance(guide: Guide, frontier: Frontier, quota: int, most: int) -> Step:
    """Go on with the search until it has generated `quota` nodes. A goal that is found is put first on the stack."""
    expanded = generated = 0
    while frontier.sizes[0] and generated < quota:
        count = min(frontier.sizes[0], WAVE)
        frontier.sizes[0] -= count
        parents = at(frontier.stack, frontier.sizes[0])
        children, followed = _branch(guide, frontier, parents, count)
        if expanded + count - followed > most:  # A wave is searched whole or not at all.
            return SPENT, most, generated
        expanded, generated = expanded + count - followed, generated + children - followed
        _describe(guide, frontier, children)
        _look_up(guide, frontier, 0, children)
        end = _list_later_lookups(frontier, children)
        _look_up(guide, frontier, children, end)
        survivors = _give_nodes(guide, frontier, children)
        goal = _update_nodes(guide, frontier, survivors, end)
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
        groups = at(guide.groups_of_tile, 0)[_tile(node, cell)] & node[WATCHED]
        lookup[_OWNER], lookup[_PENDING] = number * CHILD, groups


@inline
def _tile(node: Ints, cell: int) -> int:
    return node[BOARD + (cell >> 3)] >> (8 * cell & 63) & 255


@inline
def _look_up(guide: Guide, frontier: Frontier, begin: int, end: int) -> None:
    for number in range(begin, end):
        _locate(guide, frontier, at(frontier.lookups, number * LOOKUP))
    # Even a prefetch waits if its page is not in the TLB. Only in loops this short do those waits overlap.
    for number in range(begin, end):
        prefetch(guide.index.regions, at(frontier.lookups, number * LOOKUP)[_REGIONS])
    for number in range(begin, end):
        lookup = at(frontier.lookups, number * LOOKUP)
        lookup[_ENTRY] += _row(at(guide.index.regions, lookup[_REGIONS]), lookup[_VACATED])
    for number in range(begin, end):
        prefetch(guide.bits, at(frontier.lookups, number * LOOKUP)[_ENTRY] >> 6)
    for number in range(begin, end):
        _read(guide, frontier, at(frontier.lookups, number * LOOKUP))


@inline
def _locate(guide: Guide, frontier: Frontier, lookup: Ints) -> None:
    number = lowest_bit(lookup[_PENDING])
    child, probe = at(frontier.children, lookup[_OWNER]), at(guide.probes, number * PROBE)
    reflection = at(guide.reflections, probe[_REFLECTION])
    cell, target = reflection[child[_CELL]], reflection[child[_BLANK]]
    group = _moved(guide.index, at(frontier.pool, child[_PARENT])[GROUPS + number], cell, target)
    lookup[_GROUP], lookup[_ENTRY] = group, _order_start(probe, group)
    lookup[_REGIONS], lookup[_VACATED] = _regions_at(guide.index, group), cell


@inline
def _read(guide: Guide, frontier: Frontier, lookup: Ints) -> None:
    child, probe = at(frontier.children, lookup[_OWNER]), at(guide.probes, lowest_bit(lookup[_PENDING]) * PROBE)
    rises = ~((lookup[_GROUP] >> DISTANCE) + 1 >> 1 ^ _bit(guide, lookup[_ENTRY])) & 1
    lookup[_GROUP] += 2 * rises - 1 << DISTANCE
    child[_CHILD_SLACK] -= rises * probe[_COST]
    child[_CHILD_SLACK + 1] -= rises * probe[_COST + 1]


@inline
def _survives(child: Ints) -> bool:
    return child[_CHILD_SLACK] & child[_CHILD_SLACK + 1] & _TOP_BITS == _TOP_BITS


@inline
def _list_later_lookups(frontier: Frontier, children: int) -> int:
    """After the children's first look-ups, list the others of those that survived. Returns where the list ends."""
    number, end = 0, children
    while number < end:
        lookup, following = at(frontier.lookups, number * LOOKUP), at(frontier.lookups, end * LOOKUP)
        pending = lookup[_PENDING] & lookup[_PENDING] - 1
        following[_OWNER], following[_PENDING] = lookup[_OWNER], pending
        number, end = number + 1, end + ((pending != 0) & _survives(at(frontier.children, lookup[_OWNER])))
    return end


@inline
def _give_nodes(guide: Guide, frontier: Frontier, children: int) -> int:
    """List the children within the bound. A parent's first takes over its node, and the others get copies of it."""
    survivors = previous = 0
    for number in range(children):
        at(frontier.survivors, 0)[survivors] = number * CHILD
        survivors += _survives(at(frontier.children, number * CHILD))
    for number in range(survivors):
        child = at(frontier.children, at(frontier.survivors, 0)[number])
        node = parent = child[_PARENT]
        if parent == previous:
            frontier.sizes[1] -= 1
            node = frontier.free[frontier.sizes[1]]
            for word in range(0, guide.node_words, 8):
                store(at(frontier.pool, node + word), load_line(at(frontier.pool, parent + word)))
        child[_NODE], previous = node, parent
    return survivors


@inline
def _update_nodes(guide: Guide, frontier: Frontier, survivors: int, lookups: int) -> int:
    """Make the survivors' moves in their nodes. Returns one that is the goal, or 0."""
    for number in range(lookups):
        lookup = at(frontier.lookups, number * LOOKUP)
        node = at(frontier.pool, at(frontier.children, lookup[_OWNER])[_NODE])
        node[GROUPS + lowest_bit(lookup[_PENDING])] = lookup[_GROUP]
    for number in range(survivors):
        child = at(frontier.children, at(frontier.survivors, 0)[number])
        node, cell, blank, figures = at(frontier.pool, child[_NODE]), child[_CELL], child[_BLANK], child[_CHILD_FIGURES]
        tile, step = _tile(node, cell), (figures >> DEPTH & 255) - 1
        node[BOARD + (cell >> 3)] ^= tile << (8 * cell & 63)
        node[BOARD + (blank >> 3)] ^= tile << (8 * blank & 63)
        node[PATH + (step >> 5)] |= child[_MOVE] << (2 * step & 63)
        node[SLACK], node[SLACK + 1], node[FIGURES] = child[_CHILD_SLACK], child[_CHILD_SLACK + 1], figures | _TAKEN
        prefetch(guide.automaton, 4 * (figures >> STATE))
        tight = _tight_groups(guide, node)
        node[WATCHED] &= tight | -(tight == 0)
        if cell == guide.goal_blank and equal(at(node, BOARD), at(guide.goal, 0), SLACK - BOARD):
            return child[_NODE]
    return 0


@inline
def _tight_groups(guide: Guide, node: Ints) -> int:
    groups = 0
    for word in range(2):
        flags = ~wrapping_add(node[SLACK + word], -_LOW_BITS) >> 7 & _LOW_BITS
        groups |= at(guide.groups_of_partitions, 256 * word)[wrapping_multiply(flags, _GATHER) >> 56 & 255]
    return groups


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
