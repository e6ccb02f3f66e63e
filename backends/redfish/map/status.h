/* The state of a system or chassis, and the ways to change it. */
#pragma once

#include "backends/redfish/map/walk.h"

AssetState status_of(json_t *body);

/* The reset action of a system or chassis, or NULL. */
json_t *status_reset_action(json_t *body);
void status_prefetch_controls(Walk *walk, json_t *body);
/* The text for Asset.controls; NULL when the body offers no action that we know. */
char *status_controls(Walk *walk, json_t *body);
