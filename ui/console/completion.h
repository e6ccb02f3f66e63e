/* What may follow in a command line, from the tables of views, commands and options, and from the
 * inventory. */
#pragma once

#include "src/model/inventory.h"

/* The words (char *, owned, each once) that complete the end of the line. They replace what comes
 * from the offset *ret_start on, which may lie within a nodeset. */
GPtrArray *completion_find(const char *line, const Inventory *inventory, size_t *ret_start);
