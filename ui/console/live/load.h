/* Reads from the database on a thread of its own, so that a locked file never holds the screen. */
#pragma once

#include <stdbool.h>

#include "ui/console/live/mailbox.h"

typedef struct Load Load;

typedef struct {
    /* On the load's thread. It returns an array that owns its elements, or fails. */
    GPtrArray *(*read)(void *query, GError **error);
    void *query;
    GDestroyNotify free_query; /* or NULL */
    /* On the thread that draws. It takes over the items, or borrows the error. */
    void (*done)(GPtrArray *items, const GError *error, void *data);
    void *data;
} LoadSetup;

/* The load frees itself after `done`. Until then it is in the array `running`. */
Load *load_start(const LoadSetup *setup, Mailbox *mailbox, GPtrArray *running);
/* `done` will not be called. Takes NULL. */
void load_abandon(Load *load);
/* Waits for its thread. */
void load_join(Load *load);
