#pragma once

#include <stdio.h>

#include "src/ops/sink.h"

void csv_output_header(FILE *out, const Column *columns);
/* Unknown is an empty cell, and no text can become a formula in a spreadsheet. */
void csv_output_row(FILE *out, const Column *columns, const json_t *row);
