/* The Reset actions, and the faults that bend them. */
#pragma once

#include "backends/sim/redfish/exchange.h"

/* NULL-terminated. */
extern const char *const reset_standard_types[];

/* Advertises `action`, such as "ComputerSystem.Reset". */
void reset_advertise(json_t *resource, const char *action, const char *const *types);
/* Carries out a POST to such an action. */
void reset_serve(Exchange *exchange, const char *const *types, Host *const *hosts, size_t n_hosts);
