/* $expand, $skip, $top and paging, for any tree. */
#pragma once

#include "backends/sim/redfish/exchange.h"

/* Reshapes the successful reply to a GET as its query asks, or turns it into an error. */
void query_apply(Exchange *exchange);
