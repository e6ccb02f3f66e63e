/* Switching power, as a kind of change. */
#pragma once

#include "src/ops/run.h"

typedef struct {
    PowerAction action;
    PowerConfig config;
    bool wait_was_given; /* by the operator, so it holds even where nothing is likely to show */
} PowerRequest;

bool power_change(Run *run, Inventory *inventory, const GPtrArray *assets,
                  const PowerRequest *request, GError **error);
