/* Describes units as assets. */
#include <string.h>

#include "backends/redfish/map/field.h"
#include "backends/redfish/map/layout.h"
#include "backends/redfish/map/link.h"
#include "backends/redfish/map/profile.h"
#include "backends/redfish/map/status.h"
#include "src/base/collections.h"
#include "src/base/text.h"

#define MOST_SLOT 256

static char *first_text(json_t *first, json_t *second, const char *path)
{
    char *text = field_text(first, path);

    return text ? text : field_text(second, path);
}

static char *type_of(const Unit *unit)
{
    if (unit->is_system)
        return field_text(unit->body, "SystemType");
    if (field_at(unit->body, "BaseboardType"))
        return g_strdup("Baseboard");
    char *type = field_text(unit->equipment, "EquipmentType");
    return type ? type : field_text(unit->body, "ChassisType");
}

static int stated_slot(const Unit *unit)
{
    const GPtrArray *paths = profile_paths(PATHS_SLOT);
    double ordinal = field_number(unit->body, "Location/PartLocation/LocationOrdinalValue");

    FOR_EACH (const char, path, paths) {
        int slot = field_count(unit->body, path);
        if (slot > 0 && slot <= MOST_SLOT)
            return slot;
    }
    return ordinal >= 0 && ordinal < MOST_SLOT ? (int)ordinal + 1 : 0;
}

static char *leaf_label(const Unit *unit)
{
    char *label = label_clean(link_leaf(unit->resource->key));

    return label ? label : g_strdup("unnamed");
}

static char *label_of(const Unit *unit, const char *type)
{
    g_autofree char *id = field_label(unit->body, "Id");

    if (!id)
        return leaf_label(unit);
    /* Each kind of equipment counts from 1. */
    if (unit->body == unit->equipment && type && g_ascii_isdigit(*id))
        return g_strconcat(type, id, NULL);
    return g_steal_pointer(&id);
}

static Asset *describe(Walk *walk, const Unit *unit)
{
    Asset *asset = asset_new(unit->is_system ? ASSET_NODE : ASSET_CHASSIS);
    AssetState state = status_of(unit->body);
    json_t *fallback = unit->equipment;

    /* Many services leave a system's make and serial number to its chassis. */
    if (unit->is_system && unit->parent && unit->parent->owner == unit &&
        !field_at(unit->parent->body, "BaseboardType") &&
        !field_is(unit->body, "SystemType", "Composed"))
        fallback = unit->parent->body;
    asset->uri = g_strdup(unit->resource->key);
    if (!g_str_equal(unit->resource->link, asset->uri))
        asset->poll_uri = g_strdup(unit->resource->link);
    asset->type = type_of(unit);
    asset->label = label_of(unit, asset->type);
    asset->manufacturer = first_text(unit->body, fallback, "Manufacturer");
    asset->model = first_text(unit->body, fallback, "Model");
    if (!asset->model)
        asset->model = field_text(unit->body, "BaseboardType");
    asset->serial = first_text(unit->body, fallback, "SerialNumber");
    asset->uuid = first_text(unit->body, unit->equipment, "UUID");
    asset->firmware = unit->is_system ? field_text(unit->body, "BiosVersion")
                                      : field_text(unit->equipment, "FirmwareVersion");
    asset->slot = stated_slot(unit);
    asset->controls = status_controls(walk, unit->body);
    asset->last.power = state.power;
    asset->last.health = state.health;
    return asset;
}

static void add_asset(Walk *walk, Unit *unit, Survey *survey)
{
    if (unit->asset)
        return;
    if (unit->parent)
        add_asset(walk, unit->parent, survey);
    unit->asset = describe(walk, unit);
    unit->asset->parent = unit->parent ? unit->parent->asset : NULL;
    g_ptr_array_add(survey->assets, unit->asset);
}

/* The units whose label another of their kind has too. */
static GPtrArray *namesakes(const Layout *layout)
{
    g_autoptr(GHashTable) first_with = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autofree bool *clashes = g_new0(bool, layout->units->len);
    GPtrArray *found = g_ptr_array_new();

    FOR_EACH (Unit, unit, layout->units) {
        if (!unit->asset)
            continue;
        char *key = g_strdup_printf("%d %s", unit->asset->kind, unit->asset->label);
        const Unit *other = g_hash_table_lookup(first_with, key);
        if (other)
            clashes[unit->index] = clashes[other->index] = true;
        g_hash_table_insert(first_with, key, unit);
    }
    FOR_EACH (Unit, unit, layout->units)
        if (clashes[unit->index])
            g_ptr_array_add(found, unit);
    return found;
}

/* An Id need be unique only among its siblings, and is not always that. */
static void tell_labels_apart(const Layout *layout)
{
    g_autoptr(GPtrArray) same_id = namesakes(layout);

    FOR_EACH (Unit, unit, same_id) {
        g_free(unit->asset->label);
        unit->asset->label = leaf_label(unit);
    }
    g_autoptr(GPtrArray) same_leaf = namesakes(layout);
    for (guint i = same_leaf->len; i-- > 0;) { /* chassis first, for their nodes to build on */
        Asset *asset = ((Unit *)same_leaf->pdata[i])->asset;
        if (!asset->parent)
            continue;
        g_autofree char *leaf = asset->label;
        asset->label = g_strdup_printf("%s-%s", asset->parent->label, leaf);
    }
}

/* The number that a label ends in, or -1. */
static int label_number(const Unit *unit)
{
    const char *label = unit->asset->label;
    const char *digits = label + strlen(label);

    while (digits > label && g_ascii_isdigit(digits[-1]))
        digits--;
    guint64 number = g_ascii_strtoull(digits, NULL, 10);
    return *digits && number < MOST_SLOT ? (int)number : -1;
}

static bool lacks_slot(const Unit *unit)
{
    if (!unit->asset || unit->asset->slot || !unit->parent)
        return false;
    if (!unit->is_system)
        return unit_is_blade(unit);
    return unit->parent->nodes_held > 1 || field_at(unit->parent->body, "BaseboardType");
}

static int compare_by_parent(const void *a, const void *b)
{
    const Unit *left = *(Unit *const *)a;
    const Unit *right = *(Unit *const *)b;

    if (left->parent != right->parent)
        return left->parent->index < right->parent->index ? -1 : 1;
    return text_compare_natural(left->asset->label, right->asset->label);
}

/* Numbers in the labels keep the gaps of empty slots; failing those, the order has to do. */
static void number_siblings(Unit **siblings, guint count, int first_number)
{
    bool numbered = true;

    for (guint i = 0; i < count; i++)
        numbered &= label_number(siblings[i]) > (i > 0 ? label_number(siblings[i - 1]) : -1);
    for (guint i = 0; i < count; i++)
        siblings[i]->asset->slot =
            numbered ? label_number(siblings[i]) - first_number + 1 : (int)i + 1;
}

static void infer_slots(const Layout *layout, bool of_systems)
{
    g_autoptr(GPtrArray) units = g_ptr_array_new();
    int first_number = 1;

    FOR_EACH (Unit, unit, layout->units) {
        if (unit->is_system != of_systems || !lacks_slot(unit))
            continue;
        g_ptr_array_add(units, unit);
        if (label_number(unit) == 0)
            first_number = 0;
    }
    g_ptr_array_sort(units, compare_by_parent);
    Unit **sorted = (Unit **)units->pdata;
    for (guint start = 0, end = 0; start < units->len; start = end) {
        while (end < units->len && sorted[end]->parent == sorted[start]->parent)
            end++;
        number_siblings(sorted + start, end - start, first_number);
    }
}

void layout_add_assets(Layout *layout, Survey *survey)
{
    FOR_EACH (Unit, unit, layout->units)
        if (unit_is_node(unit) || !unit->is_system)
            add_asset(layout->walk, unit, survey);
    tell_labels_apart(layout);
    infer_slots(layout, false);
    infer_slots(layout, true);
}
