/* The control API, through which tests and rehearsals watch and disturb the BMCs. */
#pragma once

#include "backends/sim/redfish/exchange.h"

void control_serve(GPtrArray *bmcs, Exchange *exchange);
