/* Decides which BMCs there are. */
#pragma once

#include "backends/sim/bmc.h"

/* The BMCs that the options ask for, with their faults set. */
GPtrArray *hall_build(const SimOptions *options, GError **error);
