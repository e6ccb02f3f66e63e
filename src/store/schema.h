/* Whether a file is ours and sound, and bringing it to the present format. */
#pragma once

#include "src/store/store.h"

/* Reads only. The version of an empty file is 0. */
bool schema_inspect(Store *store, gint64 *ret_version, GError **error);
bool schema_is_current(gint64 version);
/* Inside a transaction. */
bool schema_migrate(Store *store, GError **error);
/* Reads every page. */
bool schema_check_pages(Store *store, GError **error);
