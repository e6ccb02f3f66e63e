/* Asking endpoints what is behind them, and storing and journalling the differences. */
#pragma once

#include "src/ops/run.h"

/* Sends a row for each endpoint. */
void discovery_run(Run *run, const GPtrArray *endpoints);

/* Whether the sample shows a server on that has only been discovered while it was off, when many
 * BMCs hide fans and temperatures. */
bool discovery_is_due(const Sample *sample);
/* Discovers one endpoint without a word but to the journal. It blocks. */
bool discovery_refresh(Site *site, const Endpoint *endpoint, Cancel *cancel, GError **error);
/* The same for many at once. One that fails keeps what was stored. */
void discovery_refresh_all(Run *run, const GPtrArray *endpoints);
