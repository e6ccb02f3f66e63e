#include "ui/console/live/causes.h"

#include "src/base/collections.h"

struct Causes {
    Store *store;
    Fleet *fleet;
    Mailbox *mailbox;
    GPtrArray *loads;

    Load *load;
    Inventory *inventory; /* that of the last search, as a discovery may change the answers */
    GPtrArray *asked;     /* of Asset; the load's thread reads it */
    guint generation;     /* counts the inventories */
    guint revision;       /* of the fleet, at the last search */
};

typedef struct {
    Store *store;
    Inventory *inventory;
    GPtrArray *assets;
} Query;

Causes *causes_new(Store *store, Fleet *fleet, Mailbox *mailbox, GPtrArray *loads)
{
    return g_memdup2(&(Causes){store, fleet, mailbox, loads}, sizeof(Causes));
}

void causes_free(Causes *causes)
{
    load_abandon(causes->load);
    g_clear_pointer(&causes->asked, g_ptr_array_unref);
    inventory_unref(causes->inventory);
    g_free(causes);
}

bool causes_are_sought(const LiveAsset *asset)
{
    return asset->summary.health > HEALTH_OK && !asset->worst && !live_asset_error(asset);
}

static Health health_of(const Component *part)
{
    return part->missing ? HEALTH_WARNING : part->health;
}

static Cause cause_among(const GPtrArray *parts)
{
    const Component *worst = NULL;

    FOR_EACH (const Component, part, parts)
        if (health_of(part) > (worst ? health_of(worst) : HEALTH_OK))
            worst = part;
    if (!worst)
        return (Cause){0};
    return (Cause){g_intern_string(worst->name ? worst->name : worst->kind),
                   worst->missing ? "missing" : health_name(worst->health)};
}

static GPtrArray *read_causes(void *data, GError **error)
{
    const Query *query = data;
    g_autoptr(GPtrArray) found = g_ptr_array_new_with_free_func(g_free);

    FOR_EACH (const Asset, asset, query->assets) {
        g_autoptr(GPtrArray) parts = store_load_components(query->store, asset, error);
        if (!parts)
            return NULL;
        Cause cause = cause_among(parts);
        g_ptr_array_add(found, g_memdup2(&cause, sizeof cause));
    }
    return g_steal_pointer(&found);
}

static void free_query(void *data)
{
    Query *query = data;

    g_ptr_array_unref(query->assets);
    inventory_unref(query->inventory);
    g_free(query);
}

/* After a failure, or when the inventory has changed meanwhile, a later update asks again. */
static void take_causes(GPtrArray *items, const GError *error, void *data)
{
    Causes *causes = data;
    g_autoptr(GPtrArray) found = items;
    g_autoptr(GPtrArray) asked = g_steal_pointer(&causes->asked);

    causes->load = NULL;
    if (!found || causes->inventory != causes->fleet->inventory)
        return;
    for (guint i = 0; i < found->len; i++) {
        LiveAsset *live = &causes->fleet->assets[((const Asset *)asked->pdata[i])->index];
        live->cause = *(const Cause *)found->pdata[i];
        live->cause.generation = causes->generation;
    }
    causes->fleet->untallied = true;
}

void causes_update(Causes *causes)
{
    const Fleet *fleet = causes->fleet;

    if (causes->load || causes->revision == fleet->revision)
        return;
    causes->revision = fleet->revision;
    if (causes->inventory != fleet->inventory) {
        inventory_unref(causes->inventory);
        causes->inventory = inventory_ref(fleet->inventory);
        causes->generation++;
    }
    g_autoptr(GPtrArray) assets = g_ptr_array_new();
    for (guint i = 0; i < fleet->inventory->assets->len; i++) {
        const LiveAsset *live = &fleet->assets[i];
        if (causes_are_sought(live) && live->cause.generation != causes->generation)
            g_ptr_array_add(assets, (Asset *)live->asset);
    }
    if (!assets->len)
        return;
    causes->asked = g_ptr_array_ref(assets);
    Query query = {causes->store, inventory_ref(causes->inventory), g_steal_pointer(&assets)};
    causes->load = load_start(
        &(LoadSetup){read_causes, g_memdup2(&query, sizeof query), free_query, take_causes, causes},
        causes->mailbox, causes->loads);
}
