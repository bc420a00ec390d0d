/* Breadth-first search for Rush Hour. The board is one line: A is the red car, o is empty and x is a wall. */
#include <ctype.h>
#include <stdio.h>
#include <string.h>

enum { MOST = 1 << 19, SLOTS = 2 * MOST };

static struct node { char cells[65], car; int parent, distance; } nodes[MOST];
static int slots[SLOTS], count, side;

static void add(struct node node) {
    unsigned slot = 0;
    for (const char *cell = node.cells; *cell; cell++) slot = slot * 31 + *cell;
    for (slot %= SLOTS; slots[slot]; slot = (slot + 1) % SLOTS)
        if (!strcmp(nodes[slots[slot] - 1].cells, node.cells)) return;
    if (count == MOST) return;
    nodes[count++] = node;
    slots[slot] = count;
}

/* Adds each board that one slide of this car gives. `way` is 1 for right or down, and -1 for left or up. */
static void slide(int parent, char car, int way) {
    struct node node = nodes[parent];
    int first = strchr(node.cells, car) - node.cells, last = strrchr(node.cells, car) - node.cells;
    int across = last - first < side, step = way * (across ? 1 : side);
    int front = way > 0 ? last : first, back = first + last - front, place = across ? front % side : front / side;
    node.parent = parent, node.car = car, node.distance = 0;
    for (place += way; place >= 0 && place < side && node.cells[front + step] == 'o'; place += way) {
        node.cells[front += step] = car, node.cells[back] = 'o';
        back += step, node.distance += way;
        add(node);
    }
}

static void print_moves(int at) {
    if (!at) return;
    print_moves(nodes[at].parent);
    printf("%c%+d\n", nodes[at].car, nodes[at].distance);
}

int main(void) {
    struct node start = {0};
    if (scanf("%64s", start.cells) != 1) return 1;
    while (side * side < (int)strlen(start.cells)) side++;
    add(start);
    for (int at = 0; at < count; at++) {
        const char *cells = nodes[at].cells;
        if ((strrchr(cells, 'A') - cells) % side == side - 1) return print_moves(at), 0;
        for (const char *cell = cells; *cell; cell++)
            if (isupper(*cell) && strchr(cells, *cell) == cell) slide(at, *cell, 1), slide(at, *cell, -1);
    }
    if (count < MOST) puts("unsolvable");
    return 0;
}
