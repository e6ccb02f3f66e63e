/* Finds the components of a service, each once, and sums them up in their nodes. */
#pragma once

#include "backends/redfish/map/layout.h"

#define ROUTE_FANS "ThermalSubsystem Fans*"
#define ROUTE_SUPPLIES "PowerSubsystem PowerSupplies*"

/* The unit that a manager is a component of. The layout must have units. */
const Unit *parts_manager_home(const Layout *layout, json_t *manager);

void parts_prefetch(const Layout *layout);
void parts_collect(const Layout *layout, Survey *survey);
