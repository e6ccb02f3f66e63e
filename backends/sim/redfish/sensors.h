/* Readings in the two Redfish sensor models. */
#pragma once

#include "backends/sim/redfish/resource.h"

/* Thermal and Power. */
json_t *legacy_thermal(const Exchange *exchange, const GArray *readings);
json_t *legacy_power(const Exchange *exchange, const GArray *readings);
/* Those two on the chassis of a standard server. */
extern const Route legacy_routes[];

/* The Sensors of the only chassis, and the one with that Id or NULL. */
json_t *modern_sensors(const Exchange *exchange, const GArray *readings);
json_t *modern_sensor(const Exchange *exchange, const GArray *readings, const char *id);
/* The excerpt by which another resource quotes the sensor with that name. */
json_t *modern_excerpt(const GArray *readings, const char *name);
/* Sensors, the subsystems and EnvironmentMetrics on the chassis of a standard server. */
extern const Route modern_routes[];
