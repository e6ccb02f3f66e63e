/* Names of endpoints, assets, racks and tags: what a nodeset and a shell take without quoting. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* `what` is "name", "tag" or "rack". Fails with ERR_BAD_VALUE. */
bool name_check(const char *name, const char *what, GError **error);
/* ENDPOINT-LABEL, with whatever a name cannot hold replaced. */
char *name_from_label(const char *endpoint, const char *label);
