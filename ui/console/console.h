#pragma once

#include "src/commands/invocation.h"

/* Runs the console until the operator leaves it, and restores the terminal. Commands typed in it
 * inherit the global options of `started_as`. Fails with ERR_TERMINAL when it cannot start. */
bool console_run(Site *site, const Invocation *started_as, GError **error);
