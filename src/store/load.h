/* Reading the inventory, for the store's own files. */
#pragma once

#include "src/store/store.h"

/* An inventory of that one endpoint, as the open transaction sees it. It has no tags. Fails
 * with ERR_UNKNOWN_TARGET when the endpoint has been removed. */
Inventory *load_endpoint(Store *store, gint64 endpoint_id, GError **error);
/* Like store_load_sensors, but with the missing ones. */
GPtrArray *load_all_sensors(Store *store, const Endpoint *endpoint, GError **error);
