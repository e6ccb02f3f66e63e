/* Where a device may send us. Credentials go to the endpoint's own host and nowhere else. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* The absolute URL of a link or redirect seen at `base`, escaped and without its fragment. Fails
 * with ERR_BMC_REDIRECT for another host, and for a step down from https. */
char *url_follow(const char *base, const char *link, GError **error);
/* The path and query. A Location often bears the BMC's own idea of its name, port or scheme. */
const char *url_path(const char *url_or_path);
/* Whether the standard serves it without a login, so that an answer proves no password. */
bool url_is_open(const char *url);
bool url_has_host_name(const char *url);
