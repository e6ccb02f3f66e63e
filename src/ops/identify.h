/* Switching the light that shows which machine is meant, as a kind of change. */
#pragma once

#include "src/ops/run.h"

bool identify_change(Run *run, Inventory *inventory, const GPtrArray *assets, Light wanted,
                     gint64 wait_us, GError **error);
