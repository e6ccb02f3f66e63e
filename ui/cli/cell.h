/* How a field of a row reads in a table. */
#pragma once

#include "src/base/json.h"

/* Printable text: "-" for null or NULL, "yes" and "no", numbers to a sensible precision, and
 * arrays joined by commas. */
char *cell_text(const json_t *value);
