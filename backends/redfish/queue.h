/* The queue of one client: sends what may go, and follows each request through redirects and
 * retries. Only request_new is for other threads than the loop's. */
#pragma once

#include "backends/redfish/state.h"

Request *request_new(RedfishClient *client, const RequestSpec *spec, ReplyDone done, void *data);

/* Steps go to the front, the rest to the back. */
void queue_add(Request *request);
void queue_pump(RedfishClient *client);
void queue_pause(RedfishClient *client, gint64 us);
/* Fails every request that is waiting. */
void queue_fail(RedfishClient *client, const GError *error);
/* Ends the requests that have been cancelled. */
void queue_sweep(RedfishClient *client);
