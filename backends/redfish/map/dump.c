/* Copies a service's tree, breadth first, for a bug report or for rackhelm-sim --replay. */
#include <string.h>

#include "backends/redfish/map/field.h"
#include "backends/redfish/map/link.h"
#include "backends/redfish/map/map.h"
#include "backends/redfish/map/walk.h"
#include "src/base/collections.h"
#include "src/base/error.h"

#define MOST_LOG_ENTRIES 20
/* In links from the root, of which each page of a collection is one. */
#define MOST_DISTANCE 256

#define SECRET_KEYS                                                                                \
    "pass(word|wd|phrase|code)|pwd|secret|token|communit|credential|keytab|authorization|"         \
    "httpheaders|cookie|licensestring|psk|salt|key(s|string|value|data|hash)?\\d*$"
#define SKIPPED_PATHS                                                                              \
    "/(JsonSchemas|Schemas|SchemaStore|Registries|RegistryStore|\\$metadata|odata|SSE|"            \
    "attachment)(/|\\?|$)|/Sessions[/?]|\\.(xml|gz|zip|tar|bin)$"
#define LOGIN_IN_URL "(?<=://)[^/\\s]*@"

typedef struct {
    Walk *walk;
    json_t *tree;
    GHashTable *seen;      /* of Resource */
    GPtrArray *next;       /* of Resource */
    GHashTable *forbidden; /* the keys of actions and event streams */
    GRegex *secret_keys, *skipped_paths, *login_in_url;
} Dump;

static bool matches(const GRegex *regex, const char *text)
{
    return g_regex_match(regex, text, 0, NULL);
}

/* Links and numbers beside a secret are kept: "MinPasswordLength" gives nothing away. */
static bool must_blank(json_t *value, bool is_secret)
{
    const char *text = json_string_value(value);

    return text && (is_secret || strstr(text, "PRIVATE KEY"));
}

static void scrub(const Dump *dump, json_t *value, bool is_secret)
{
    const char *key;
    json_t *child;
    size_t index;

    if (json_is_string(value) && strstr(json_string_value(value), "://")) {
        g_autofree char *clean = g_regex_replace_literal(
            dump->login_in_url, json_string_value(value), -1, 0, "", 0, NULL);
        json_string_set(value, clean ? clean : "");
    }
    json_array_foreach (value, index, child) {
        if (must_blank(child, is_secret))
            json_array_set_new(value, index, json_null());
        else
            scrub(dump, child, is_secret);
    }
    json_object_foreach (value, key, child) {
        bool is_annotation = strchr(key, '@') || g_str_equal(key, "target");
        bool child_is_secret = !is_annotation && (is_secret || matches(dump->secret_keys, key));
        if (must_blank(child, child_is_secret))
            json_object_set_new(value, key, json_null());
        else
            scrub(dump, child, child_is_secret);
    }
}

static void keep_first_members(json_t *collection, size_t count)
{
    json_t *members = json_object_get(collection, "Members");

    if (!json_is_array(members))
        return;
    while (json_array_size(members) > count)
        json_array_remove(members, json_array_size(members) - 1);
    json_object_set_new(collection, "Members@odata.count",
                        json_integer((json_int_t)json_array_size(members)));
    json_object_del(collection, "Members@odata.nextLink");
    json_object_del(collection, "@odata.nextLink");
}

static void shorten(const Resource *resource)
{
    const char *type = field_word(resource->body, "@odata.type");
    const char *leaf = link_leaf(resource->key);

    if (strstr(type, "#SessionCollection") || g_str_equal(leaf, "Sessions"))
        keep_first_members(resource->body, 0);
    else if (strstr(type, "#LogEntryCollection") || g_str_equal(leaf, "Entries"))
        keep_first_members(resource->body, MOST_LOG_ENTRIES);
}

/* Calls visit for each string in a body that may be a link, with its key. */
static void each_link(Dump *dump, json_t *value, void (*visit)(Dump *, const char *, const char *))
{
    const char *key;
    json_t *child;
    size_t index;

    json_array_foreach (value, index, child)
        each_link(dump, child, visit);
    json_object_foreach (value, key, child) {
        if (!json_is_string(child))
            each_link(dump, child, visit);
        else if (link_of(child))
            visit(dump, key, link_of(child));
    }
}

static void note_forbidden(Dump *dump, const char *field, const char *link)
{
    if (g_str_equal(field, "target") || g_str_equal(field, "ServerSentEventUri") ||
        g_str_equal(field, "AdditionalDataURI"))
        g_hash_table_add(dump->forbidden, link_key(link));
}

static void want(Dump *dump, const char *link)
{
    const Resource *resource = walk_want(dump->walk, link);

    if (g_hash_table_add(dump->seen, (Resource *)resource))
        g_ptr_array_add(dump->next, (Resource *)resource);
}

static void follow(Dump *dump, const char *field, const char *link)
{
    static const char *const link_fields[] = {"@odata.id", "href", "@Redfish.ActionInfo",
                                              "DataSourceUri", NULL};

    if (!g_strv_contains(link_fields, field) && !g_str_has_suffix(field, "@odata.nextLink"))
        return;
    g_autofree char *key = link_key(link);
    bool is_action = strstr(key, "/Actions/") && !g_str_equal(field, "@Redfish.ActionInfo");
    if (g_str_has_prefix(key, "/redfish/") && !strstr(key, "/..") && !is_action &&
        !matches(dump->skipped_paths, key) && !g_hash_table_contains(dump->forbidden, key))
        want(dump, link);
}

/* A resource that is missing is left out, since a replay answers 404 for those anyway. */
static void record(Dump *dump, const Resource *resource)
{
    const GError *error = resource->error;

    if (resource->body) {
        shorten(resource);
        scrub(dump, resource->body, false);
        each_link(dump, resource->body, note_forbidden);
        json_object_set(dump->tree, resource->key, resource->body);
    } else if (!resource->harmless && !error_is(error, ERR_BMC_NOT_FOUND) &&
               !error_is(error, ERR_BMC_REDIRECT)) {
        json_object_set_new(dump->tree, resource->key,
                            json_pack("{s:{s:s,s:s}}", "error", "code", "Base.1.0.GeneralError",
                                      "message", error->message));
    }
}

static void crawl(Dump *dump)
{
    for (int distance = 0; dump->next->len > 0 && distance < MOST_DISTANCE; distance++) {
        g_autoptr(GPtrArray) level = dump->next;
        dump->next = g_ptr_array_new();
        walk_wait(dump->walk);
        FOR_EACH (const Resource, resource, level)
            record(dump, resource);
        FOR_EACH (const Resource, resource, level)
            each_link(dump, resource->body, follow);
    }
}

json_t *redfish_dump(RedfishClient *client, Cancel *cancel, GError **error)
{
    GRegexCompileFlags flags = G_REGEX_CASELESS | G_REGEX_RAW;
    g_autoptr(GRegex) secret_keys = g_regex_new(SECRET_KEYS, flags, 0, NULL);
    g_autoptr(GRegex) skipped_paths = g_regex_new(SKIPPED_PATHS, flags, 0, NULL);
    g_autoptr(GRegex) login_in_url = g_regex_new(LOGIN_IN_URL, flags, 0, NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) forbidden = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(Walk) walk = walk_new(client, cancel);
    g_autoptr(json_t) tree = json_object();
    const Resource *root = walk_get(walk, REDFISH_ROOT);

    if (root->error) {
        g_propagate_error(error, g_error_copy(root->error));
        return NULL;
    }
    Dump dump = {walk,      tree,        seen,          g_ptr_array_new(),
                 forbidden, secret_keys, skipped_paths, login_in_url};
    want(&dump, REDFISH_ROOT);
    crawl(&dump);
    if (dump.next->len > 0 || walk_was_cut(walk))
        json_object_set_new(root->body, "@Rackhelm.Truncated", json_true());
    g_ptr_array_unref(dump.next);
    return walk_check(walk, error) ? g_steal_pointer(&tree) : NULL;
}
