/* Feeds requests to the client a few at a time, and tells a resource that hangs from a host that
 * has stopped answering. Holding back the rest is what lets it give up quickly. */
#pragma once

#include "backends/redfish/map/walk.h"

typedef struct Fetcher Fetcher;

Fetcher *fetcher_new(RedfishClient *client, Cancel *cancel);
void fetcher_free(Fetcher *fetcher);

void fetcher_add(Fetcher *fetcher, Resource *resource);
/* Returns when every resource added has a body or an error, with no request under way. */
void fetcher_drain(Fetcher *fetcher);
/* Why the host as a whole failed, or NULL. */
const GError *fetcher_failure(const Fetcher *fetcher);
