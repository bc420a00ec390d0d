/* IDA* with the Manhattan distance, for a square tile board whose goal has the blank last.
 *
 *     cc -O2 -o ida examples/ida.c
 *     puzzlemill solve examples/tiles/eight.txt --program c-ida='./ida {puzzle}'
 */
#include <stdio.h>
#include <stdlib.h>

enum { MOST_CELLS = 25, MOST_MOVES = 255 };

static int tiles[MOST_CELLS], side;
static char path[MOST_MOVES + 1];
static long long expanded;

static int distance(int tile, int cell) {
    return abs((tile - 1) / side - cell / side) + abs((tile - 1) % side - cell % side);
}

/* Whether the goal is within `bound` moves of the start. If so, `path` holds the blank's moves. */
static int search(int blank, int previous, int depth, int estimate, int bound) {
    if (depth + estimate > bound) return 0;
    if (estimate == 0) return 1;
    expanded++;
    for (int way = 0; way < 4; way++) {
        int row = blank / side + (way == 1) - (way == 0), col = blank % side + (way == 3) - (way == 2);
        int next = row * side + col;
        if (row < 0 || row >= side || col < 0 || col >= side || next == previous) continue;
        int tile = tiles[blank] = tiles[next];
        path[depth] = "UDLR"[way];
        if (search(next, blank, depth + 1, estimate + distance(tile, blank) - distance(tile, next), bound)) return 1;
        tiles[next] = tile;
    }
    return 0;
}

int main(int count, char **arguments) {
    FILE *file = count == 2 ? fopen(arguments[1], "r") : NULL;
    int cells = 0, blank = 0, estimate = 0;
    while (file && cells < MOST_CELLS && fscanf(file, "%d", &tiles[cells]) == 1) cells++;
    while (side * side < cells) side++;
    if (cells == 0 || side * side != cells) {
        fprintf(stderr, "usage: ida FILE, with a square board of up to %d numbers\n", MOST_CELLS);
        return 2;
    }
    for (int cell = 0; cell < cells; cell++) {
        if (tiles[cell]) estimate += distance(tiles[cell], cell);
        else blank = cell;
    }
    for (int bound = estimate; bound <= MOST_MOVES; bound += 2) {
        if (!search(blank, -1, 0, estimate, bound)) continue;
        for (int move = 0; move < bound; move++) printf("%c ", path[move]);
        printf("\nexpanded: %lld\n", expanded);
        return 0;
    }
    return 1;
}
