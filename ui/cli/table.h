#pragma once

#include <stdio.h>

#include "src/ops/sink.h"

/* Aligned columns for people. A column in which nothing is known is left out. */
void table_write(FILE *out, const Column *columns, const GPtrArray *rows, bool colour);
