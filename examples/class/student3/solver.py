"""This one can't be loaded: a file that it needs was not handed in."""

import my_search


def solve(puzzle):
    return my_search.shortest(puzzle)
