#include "src/store/load.h"

#include "src/base/collections.h"
#include "src/base/error.h"
#include "src/store/record.h"

/* Both maps are keyed by id. */
typedef struct {
    Store *store;
    const Value *id_range; /* the first and the last endpoint wanted */
    Inventory *inventory;
    GHashTable *endpoints;
    GHashTable *assets;
} Loader;

static bool load_endpoints(Loader *loader, GError **error)
{
    g_auto(Query) query = record_select(loader->store, &endpoint_record, "WHERE id BETWEEN ? AND ?",
                                        loader->id_range);

    while (query_next(&query)) {
        Endpoint *endpoint = g_new0(Endpoint, 1);
        record_read(&query, &endpoint_record, endpoint);
        g_ptr_array_add(loader->inventory->endpoints, endpoint);
        g_hash_table_insert(loader->endpoints, &endpoint->id, endpoint);
    }
    return query_check(&query, error);
}

static bool would_be_own_ancestor(const Asset *asset, const Asset *parent)
{
    while (parent && parent != asset)
        parent = parent->parent;
    return parent;
}

static bool load_assets(Loader *loader, GError **error)
{
    g_autoptr(GArray) parent_ids = g_array_new(false, false, sizeof(gint64));
    g_auto(Query) query = record_select(loader->store, &asset_record,
                                        "WHERE endpoint_id BETWEEN ? AND ?", loader->id_range);

    while (query_next(&query)) {
        g_autoptr(Asset) asset = asset_new(ASSET_NODE);
        References references = record_read(&query, &asset_record, asset);
        asset->endpoint = g_hash_table_lookup(loader->endpoints, &references.endpoint_id);
        if (!asset->endpoint)
            continue;
        g_array_append_val(parent_ids, references.asset_id);
        g_hash_table_insert(loader->assets, &asset->id, asset);
        g_ptr_array_add(loader->inventory->assets, g_steal_pointer(&asset));
    }
    for (guint i = 0; i < parent_ids->len; i++) {
        Asset *asset = loader->inventory->assets->pdata[i];
        Asset *parent = g_hash_table_lookup(loader->assets, &g_array_index(parent_ids, gint64, i));
        asset->parent = would_be_own_ancestor(asset, parent) ? NULL : parent;
    }
    return query_check(&query, error);
}

static bool load_tags(Store *store, const char *sql, GHashTable *owners, size_t tags_offset,
                      GError **error)
{
    g_auto(Query) query = query_start(store, sql, NULL);

    while (query_next(&query)) {
        void *owner = g_hash_table_lookup(owners, &(gint64){query_integer(&query)});
        if (owner)
            tags_add(G_STRUCT_MEMBER_P(owner, tags_offset), query_text(&query));
    }
    return query_check(&query, error);
}

static Inventory *load(Store *store, gint64 first_id, gint64 last_id, GError **error)
{
    g_autoptr(Inventory) inventory = inventory_new();
    g_autoptr(GHashTable) endpoints = g_hash_table_new(g_int64_hash, g_int64_equal);
    g_autoptr(GHashTable) assets = g_hash_table_new(g_int64_hash, g_int64_equal);
    Loader loader = {store, VALUES(INTEGER(first_id), INTEGER(last_id)), inventory, endpoints,
                     assets};

    /* While this statement is unfinished, the others see the same moment as it does. */
    g_auto(Query) revision = query_start(store, "SELECT revision FROM site", NULL);
    if (query_next(&revision))
        inventory->revision = query_integer(&revision);
    if (!query_check(&revision, error) || !load_endpoints(&loader, error) ||
        !load_assets(&loader, error))
        return NULL;
    if (first_id != last_id && (!load_tags(store, "SELECT endpoint_id, tag FROM endpoint_tag",
                                           endpoints, offsetof(Endpoint, tags), error) ||
                                !load_tags(store, "SELECT asset_id, tag FROM asset_tag", assets,
                                           offsetof(Asset, tags), error)))
        return NULL;
    inventory_finish(inventory);
    return g_steal_pointer(&inventory);
}

Inventory *store_load_inventory(Store *store, GError **error)
{
    return load(store, 0, G_MAXINT64, error);
}

Inventory *load_endpoint(Store *store, gint64 endpoint_id, GError **error)
{
    g_autoptr(Inventory) inventory = load(store, endpoint_id, endpoint_id, error);

    if (inventory && inventory->endpoints->len == 0) {
        error_set(error, ERR_UNKNOWN_TARGET, "the endpoint has just been removed");
        return NULL;
    }
    return g_steal_pointer(&inventory);
}

static GPtrArray *load_sensors(Store *store, const Endpoint *endpoint, bool missing_too,
                               GError **error)
{
    g_autoptr(GPtrArray) sensors = g_ptr_array_new_with_free_func((GDestroyNotify)sensor_free);

    FOR_EACH (const Asset, asset, endpoint->assets) {
        if (asset->missing && !missing_too)
            continue;
        g_auto(Query) query =
            record_select(store, &sensor_record, "WHERE asset_id = ? AND missing <= ? ORDER BY id",
                          VALUES(INTEGER(asset->id), INTEGER(missing_too)));
        while (query_next(&query)) {
            Sensor *sensor = sensor_new(asset, SENSOR_OTHER);
            record_read(&query, &sensor_record, sensor);
            g_ptr_array_add(sensors, sensor);
        }
        if (!query_check(&query, error))
            return NULL;
    }
    return g_steal_pointer(&sensors);
}

GPtrArray *store_load_sensors(Store *store, const Endpoint *endpoint, GError **error)
{
    return load_sensors(store, endpoint, false, error);
}

GPtrArray *load_all_sensors(Store *store, const Endpoint *endpoint, GError **error)
{
    return load_sensors(store, endpoint, true, error);
}

GPtrArray *store_load_components(Store *store, const Asset *asset, GError **error)
{
    g_autoptr(GPtrArray) components =
        g_ptr_array_new_with_free_func((GDestroyNotify)component_free);
    g_auto(Query) query = record_select(store, &component_record, "WHERE asset_id = ? ORDER BY id",
                                        VALUES(INTEGER(asset->id)));

    while (query_next(&query)) {
        Component *component = component_new(asset, NULL);
        record_read(&query, &component_record, component);
        g_ptr_array_add(components, component);
    }
    return query_check(&query, error) ? g_steal_pointer(&components) : NULL;
}
