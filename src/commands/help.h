#pragma once

#include "src/ops/run.h"

/* The topic is a command, a family of them, or NULL for everything. */
bool help_show(Run *run, const char *topic, GError **error);
bool help_show_version(Run *run);
