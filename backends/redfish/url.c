#include "backends/redfish/url.h"

#include <string.h>

#include "src/base/error.h"

#define LONGEST_LINK 4096
#define KEPT_IN_LINKS                                                                              \
    G_URI_RESERVED_CHARS_GENERIC_DELIMITERS G_URI_RESERVED_CHARS_SUBCOMPONENT_DELIMITERS "%"

static GUri *parse(const char *url)
{
    return g_uri_parse(url, G_URI_FLAGS_ENCODED | G_URI_FLAGS_PARSE_RELAXED, NULL);
}

static bool stays_on_host(const char *base, const char *target)
{
    g_autoptr(GUri) from = parse(base);
    g_autoptr(GUri) to = parse(target);

    if (!from || !to || !g_uri_get_host(to) || g_uri_get_userinfo(to) ||
        g_ascii_strcasecmp(g_uri_get_host(from), g_uri_get_host(to)) != 0)
        return false;
    return g_str_equal(g_uri_get_scheme(to), "https") ||
           g_str_equal(g_uri_get_scheme(to), g_uri_get_scheme(from));
}

char *url_follow(const char *base, const char *link, GError **error)
{
    g_autofree char *bare = g_strndup(link, strcspn(link, "#"));

    if (!*bare || strlen(bare) > LONGEST_LINK) {
        error_set(error, ERR_BMC_BAD_REPLY, "it gave a link that is empty or over %d bytes long",
                  LONGEST_LINK);
        return NULL;
    }
    g_autofree char *escaped = g_uri_escape_string(bare, KEPT_IN_LINKS, false);
    if (escaped[0] == '/' && escaped[1] != '/')
        return g_strdup_printf("%.*s%s", (int)(url_path(base) - base), base, escaped);

    g_autofree char *url = g_uri_resolve_relative(
        base, escaped, G_URI_FLAGS_ENCODED | G_URI_FLAGS_PARSE_RELAXED, NULL);
    if (url && stays_on_host(base, url))
        return g_steal_pointer(&url);
    error_set(error, ERR_BMC_REDIRECT,
              "it points to %.200s, which is another host or not https, so that was not followed",
              escaped);
    return NULL;
}

const char *url_path(const char *url_or_path)
{
    const char *authority = url_or_path[0] == '/' ? NULL : strstr(url_or_path, "://");

    return authority ? authority + 3 + strcspn(authority + 3, "/?") : url_or_path;
}

bool url_is_open(const char *url)
{
    static const char *const open_paths[] = {"",
                                             "/redfish",
                                             "/redfish/v1",
                                             "/redfish/v1/odata",
                                             "/redfish/v1/$metadata",
                                             "/redfish/v1/openapi.yaml",
                                             NULL};
    const char *path = url_path(url);
    size_t length = strcspn(path, "?");
    g_autofree char *bare = g_strndup(path, length - (length > 0 && path[length - 1] == '/'));

    return g_strv_contains(open_paths, bare);
}

bool url_has_host_name(const char *url)
{
    g_autoptr(GUri) uri = parse(url);

    return uri && !g_hostname_is_ip_address(g_uri_get_host(uri));
}
