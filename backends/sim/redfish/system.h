/* What a ComputerSystem has whether it is a server or a microserver. */
#pragma once

#include "backends/sim/redfish/resource.h"

/* For the caller to complete. */
json_t *system_describe(const Exchange *exchange, const char *schema, const Host *host,
                        Health health);
/* Sets IndicatorLED and the boot override. */
void system_patch(Exchange *exchange, Host *host);

json_t *system_processors(const Exchange *exchange, const Host *host);
/* These two give NULL when the host has no such part. */
json_t *system_processor(const Exchange *exchange, const char *schema, const Host *host,
                         const char *id);
json_t *system_interface(const Exchange *exchange, const Host *host, int number, int mbps);
