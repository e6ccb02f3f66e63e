/* How a Redfish tree becomes assets, components and sensors, and how those are read.
 * rackhelm-redfish(7) gives the rules. */
#pragma once

#include "backends/redfish/client.h"

/* Blocks. A resource that fails is listed among the survey's problems. The call itself fails when
 * the host does (no answer, no login), or when nothing in the tree could be read.
 *
 * Asset.controls is {"reset":{"target":URI, ACTION:RESET_TYPE, ...}}, where each ACTION is a
 * power_action_name that the asset offers. */
Survey *redfish_discover(RedfishClient *client, Cancel *cancel, GError **error);

/* Returns at once, and holds a reference to the sample until it has called done. That happens
 * exactly once: on the transport's thread, or inside this call when there is nothing to read. */
void redfish_sample(RedfishClient *client, Sample *sample, Cancel *cancel, SampleDone done,
                    void *data);

/* Blocks. An object of URI to body, without secrets, sessions, schemas or long logs. */
json_t *redfish_dump(RedfishClient *client, Cancel *cancel, GError **error);
