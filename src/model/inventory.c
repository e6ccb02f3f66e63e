#include "src/model/inventory.h"

#include <stdlib.h>
#include <string.h>

#include "src/base/collections.h"
#include "src/base/text.h"

Inventory *inventory_new(void)
{
    Inventory *inventory = g_atomic_rc_box_new0(Inventory);

    inventory->endpoints = g_ptr_array_new_with_free_func((GDestroyNotify)endpoint_free);
    inventory->assets = g_ptr_array_new_with_free_func((GDestroyNotify)asset_free);
    return inventory;
}

Inventory *inventory_ref(Inventory *inventory)
{
    return g_atomic_rc_box_acquire(inventory);
}

static void inventory_clear(void *data)
{
    Inventory *inventory = data;

    g_ptr_array_unref(inventory->assets);
    g_ptr_array_unref(inventory->endpoints);
}

void inventory_unref(Inventory *inventory)
{
    if (inventory)
        g_atomic_rc_box_release_full(inventory, inventory_clear);
}

void tags_add(GPtrArray **tags, const char *tag)
{
    guint at = 0;

    if (!*tags)
        *tags = g_ptr_array_new();
    while (at < (*tags)->len && strcmp((*tags)->pdata[at], tag) < 0)
        at++;
    if (at == (*tags)->len || strcmp((*tags)->pdata[at], tag) != 0)
        g_ptr_array_insert(*tags, at, (char *)g_intern_string(tag));
}

bool tags_contain(const GPtrArray *tags, const char *tag)
{
    return tags && g_ptr_array_find_with_equal_func((GPtrArray *)tags, tag, g_str_equal, NULL);
}

static void inherit_tags(Asset *asset, const GPtrArray *tags)
{
    if (tags)
        FOR_EACH (const char, tag, tags)
            tags_add(&asset->tags, tag);
    if (asset->children)
        FOR_EACH (Asset, child, asset->children)
            inherit_tags(child, asset->tags);
}

static int compare_endpoints(const void *a, const void *b)
{
    return text_compare_natural((*(Endpoint *const *)a)->name, (*(Endpoint *const *)b)->name);
}

static int compare_assets(const void *a, const void *b)
{
    return text_compare_natural((*(Asset *const *)a)->name, (*(Asset *const *)b)->name);
}

void inventory_finish(Inventory *inventory)
{
    guint index = 0;

    g_ptr_array_sort(inventory->endpoints, compare_endpoints);
    g_ptr_array_sort(inventory->assets, compare_assets);
    FOR_EACH (Endpoint, endpoint, inventory->endpoints) {
        endpoint->index = index++;
        endpoint->assets = g_ptr_array_new();
    }
    index = 0;
    FOR_EACH (Asset, asset, inventory->assets) {
        asset->index = index++;
        g_ptr_array_add(asset->endpoint->assets, asset);
        if (asset->parent && !asset->parent->children)
            asset->parent->children = g_ptr_array_new();
        if (asset->parent)
            g_ptr_array_add(asset->parent->children, asset);
    }
    FOR_EACH (Asset, asset, inventory->assets)
        if (!asset->parent)
            inherit_tags(asset, asset->endpoint->tags);
}

static void *find_sorted(const GPtrArray *array, const void *key, GCompareFunc compare)
{
    if (array->len == 0)
        return NULL;
    void **found = bsearch(&key, array->pdata, array->len, sizeof(void *), compare);
    return found ? *found : NULL;
}

Endpoint *inventory_endpoint(const Inventory *inventory, const char *name)
{
    return find_sorted(inventory->endpoints, &(Endpoint){.name = (char *)name}, compare_endpoints);
}

Asset *inventory_asset(const Inventory *inventory, const char *name)
{
    return find_sorted(inventory->assets, &(Asset){.name = (char *)name}, compare_assets);
}
