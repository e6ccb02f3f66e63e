/* Puts in order just the rows that are looked at. A list of 200,000 sensors changes with every
 * sample and shows fifty, so selecting those takes a tenth of the time of sorting all. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    void *item;
    guint64 id; /* tells the same row in the next filling */
    union {
        double number; /* NAN comes last, whichever the direction */
        const char *text;
    };
    guint place; /* breaks ties */
} Row;

typedef struct {
    bool by_text, descending;
} Order;

/* Afterwards rows[from] up to rows[to - 1] are what a full sort would have put there. */
void rows_arrange(Row *rows, int count, Order order, int from, int to);
/* Where a full sort would put that row. */
int rows_rank(const Row *rows, int count, Order order, const Row *row);
