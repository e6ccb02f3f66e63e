/* Where everything stands: the inventory as racks, each a column of lines from the top down. */
#pragma once

#include "src/model/inventory.h"

#define SLOTS_PER_LINE 16
/* Endpoints without a rack stand on shelves of this many lines. */
#define SHELF_LINES 42

typedef enum {
    SHELF_GAP,    /* empty rack units */
    SHELF_DEVICE, /* a server, a PDU, or the face of a multi-node chassis */
    SHELF_BEZEL,  /* a further unit of the device above */
    SHELF_SLOTS,  /* the nodes of one carrier */
} ShelfKind;

typedef struct {
    ShelfKind kind;
    int u; /* the rack unit to label it with, or 0 */
    const Endpoint *endpoint;
    const Asset *asset; /* the device or the carrier; NULL when there is none */
    GPtrArray *slots;   /* of Asset, NULL in an empty slot; only for SHELF_SLOTS */
} Shelf;

typedef struct {
    const char *name; /* NULL for those that are not placed */
    GArray *shelves;
    GPtrArray *endpoints;
} Rack;

/* An array that owns its Racks, which point into the inventory. If all then fit the rows, a device
 * takes a line for each of its units; otherwise just one, and so does a run of empty units. */
GPtrArray *elevation_plan(const Inventory *inventory, int rows);
/* Whether the cursor can rest on it. */
bool shelf_is_selectable(const Shelf *shelf);
