/* What every kind of device does with a request: faults, login, queries, ETags and the log. */
#pragma once

#include "backends/sim/redfish/exchange.h"

void protocol_serve(Exchange *exchange);
/* The body that a GET would give, or NULL. It needs no login and leaves no trace. */
json_t *protocol_fetch(Bmc *bmc, const char *uri);
