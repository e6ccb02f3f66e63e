/* Changes to a Redfish service, with ETags, "busy" answers and tasks seen through. They block. */
#pragma once

#include "backends/redfish/client.h"

typedef struct {
    const char *resource; /* whose ETag it may need */
    const char *target;
    json_t *arguments;
    bool harmless_twice;
    gint64 task_wait_us;
} RedfishAction;

/* Both succeed once the service has accepted the change and any task for it has ended well. They
 * fail with ERR_UNCONFIRMED when it may have acted all the same. */
bool redfish_act(RedfishClient *client, const RedfishAction *action, Cancel *cancel,
                 GError **error);
bool redfish_patch(RedfishClient *client, const char *resource, json_t *fields, Cancel *cancel,
                   GError **error);
