/* What happens to a table's rows (JSON objects) before they are shown. */
#pragma once

#include "src/ops/sink.h"

/* Sorts them by target, keeping the order within one, if the first column is a CELL_TARGET. */
void rows_sort(GPtrArray *rows, const Column *columns);
/* Merges rows that differ only in their target under a nodeset. With `shown_only`, fields that a
 * table hides count for nothing. Returns an array that owns its rows. */
GPtrArray *rows_fold(const GPtrArray *rows, const Column *columns, bool shown_only);
