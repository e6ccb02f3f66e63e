/* The journal entry and the row that every change gives for a target. */
#pragma once

#include "src/ops/run.h"

#define CHANGE_COLUMNS                                                                             \
    {"target", "TARGET", CELL_TARGET}, {"action", "ACTION"}, {"changed", "CHANGED"},               \
        {"outcome", "OUTCOME", CELL_STATE}, {"detail", "DETAIL"}, {"error", "ERROR"},              \
    {                                                                                              \
        "message"                                                                                  \
    }

extern const Column change_columns[];

/* An entry that borrows its text from the run and from the arguments. */
JournalEntry report_entry(const Run *run, gint64 change, const char *target, const char *detail);
void report_set_outcome(JournalEntry *entry, Outcome outcome, const GError *error);
/* Counts the target and sends its row, with the fields of `extra`, which it releases, if any. */
void report_row(Run *run, const JournalEntry *entry, const GError *error, json_t *extra);
