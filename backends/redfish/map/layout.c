#include "backends/redfish/map/layout.h"

#include "backends/redfish/map/field.h"
#include "backends/redfish/map/link.h"
#include "backends/redfish/map/part.h"
#include "backends/redfish/map/profile.h"
#include "backends/redfish/map/status.h"
#include "src/base/collections.h"
#include "src/base/error.h"

static const char *const equipment_routes[] = {
    "PowerEquipment RackPDUs*",         "PowerEquipment FloorPDUs*",
    "PowerEquipment TransferSwitches*", "PowerEquipment PowerShelves*",
    "PowerEquipment Switchgear*",       "PowerEquipment ElectricalBuses*",
};

static void unit_free(void *data)
{
    Unit *unit = data;

    g_hash_table_unref(unit->listed);
    g_free(unit);
}

void layout_free(Layout *layout)
{
    if (!layout)
        return;
    g_hash_table_unref(layout->by_key);
    g_ptr_array_unref(layout->units);
    g_free(layout);
}

static Unit *add_unit(Layout *layout, const Resource *resource, bool is_system)
{
    Unit *unit = g_hash_table_lookup(layout->by_key, resource->key);

    if (unit)
        return unit;
    unit = g_new0(Unit, 1);
    unit->resource = resource;
    unit->body = resource->body;
    unit->index = layout->units->len;
    unit->is_system = is_system;
    unit->listed = g_hash_table_new(NULL, NULL);
    g_ptr_array_add(layout->units, unit);
    g_hash_table_insert(layout->by_key, resource->key, unit);
    return unit;
}

Unit *layout_unit(const Layout *layout, json_t *link)
{
    if (!link_of(link))
        return NULL;
    g_autofree char *key = link_key(link_of(link));
    return g_hash_table_lookup(layout->by_key, key);
}

Unit *layout_unit_above(const Layout *layout, const char *link)
{
    g_autofree char *key = link ? link_key(link) : NULL;
    Unit *unit = NULL;

    while (key && !(unit = g_hash_table_lookup(layout->by_key, key)) && link_climb(key))
        ;
    return unit;
}

bool unit_is_node(const Unit *unit)
{
    return unit->is_system && !unit->host;
}

bool unit_is_piece(const Unit *unit)
{
    return field_is_any(unit->body, "ChassisType",
                        WORDS("Component", "Card", "Module", "Zone", "StorageEnclosure"));
}

bool unit_is_blade(const Unit *unit)
{
    return field_is_any(unit->body, "ChassisType", WORDS("Blade", "Sled", "Cartridge"));
}

bool unit_is_inside(const Unit *unit, const Unit *chassis)
{
    for (unit = unit->parent; unit; unit = unit->parent)
        if (unit == chassis)
            return true;
    return false;
}

int unit_depth(const Unit *unit)
{
    int depth = 0;

    while ((unit = unit->parent))
        depth++;
    return depth;
}

/* Adds a list's members, and notes when the list is there but could not be read. */
static void read_list(Layout *layout, const char *route, GPtrArray *into)
{
    g_autoptr(GPtrArray) members = walk_reach(layout->walk, layout->root, route);
    g_autofree char *path = g_strdelimit(g_strdup(route), "*", '\0');
    const char *link = link_of(field_at(layout->root, path));

    g_ptr_array_extend(into, members, NULL, NULL);
    if (link && members->len == 0 && walk_get(layout->walk, link)->error)
        layout->incomplete = true;
}

/* Systems and chassis link to each other, so either list can stand in for the other. */
static void recover_list(Walk *walk, const GPtrArray *others, const char *route, GPtrArray *into)
{
    FOR_EACH (const Resource, other, others)
        walk_prefetch(walk, other->body, route);
    FOR_EACH (const Resource, other, others) {
        g_autoptr(GPtrArray) linked = walk_reach(walk, other->body, route);
        FOR_EACH (Resource, resource, linked)
            if (!error_is(resource->error, ERR_BMC_NOT_FOUND))
                g_ptr_array_add(into, resource);
    }
}

static void add_key(GHashTable *keys, json_t *link)
{
    if (link_of(link))
        g_hash_table_add(keys, link_key(link_of(link)));
}

/* A template for composing a system annotates its fields with what a request must hold. */
static bool is_template(json_t *body)
{
    const char *key;
    json_t *value;

    json_object_foreach (body, key, value)
        if (g_str_has_suffix(key, "@Redfish.RequiredOnCreate"))
            return true;
    return false;
}

static bool is_guest(json_t *body)
{
    return field_is_any(body, "SystemType", WORDS("Virtual", "OS")) &&
           link_of(field_at(body, "Links/HostingComputerSystem"));
}

static void add_systems(Layout *layout, const GPtrArray *systems)
{
    g_autoptr(GHashTable) settings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    FOR_EACH (const Resource, system, systems) {
        add_key(settings, field_at(system->body, "@Redfish.Settings/SettingsObject"));
        if (field_at(system->body, "@Redfish.Settings") && status_reset_action(system->body))
            g_hash_table_remove(settings, system->key); /* it names itself */
    }
    FOR_EACH (const Resource, system, systems)
        if (!g_hash_table_contains(settings, system->key) && !is_template(system->body) &&
            !is_guest(system->body) && !field_is_absent(system->body))
            add_unit(layout, system, true);
}

static bool is_accelerator_board(Walk *walk, const Unit *system)
{
    if (field_at(system->body, "Bios"))
        return false;
    if (profile_matches(NAMES_ACCELERATOR_BOARD, link_leaf(system->resource->key)))
        return true;
    if (status_reset_action(system->body) || field_at(system->body, "Boot"))
        return false;
    g_autoptr(GPtrArray) processors = walk_reach(walk, system->body, "Processors*");
    FOR_EACH (const Resource, processor, processors)
        if (part_accelerator_kind(processor->body))
            return true;
    return false;
}

/* Among several hosts nothing says whose a board is, so there it stays a node of its own. */
static void find_only_node(Layout *layout)
{
    Unit *host = NULL;

    if (layout->units->len == 1) {
        layout->only_node = layout->units->pdata[0];
        return;
    }
    FOR_EACH (Unit, system, layout->units) {
        if (is_accelerator_board(layout->walk, system))
            continue;
        if (host)
            return;
        host = system;
    }
    layout->only_node = host;
    FOR_EACH (Unit, system, layout->units)
        system->host = system == host ? NULL : host;
}

static void add_equipment(Layout *layout, const Resource *equipment)
{
    Unit *unit = layout_unit(layout, elements_get(field_at(equipment->body, "Links/Chassis"), 0));

    FOR_EACH (Unit, chassis, layout->units) {
        const char *link = link_of(field_at(chassis->body, "Links/PowerDistribution"));
        g_autofree char *key = link && !unit ? link_key(link) : NULL;
        if (g_strcmp0(key, equipment->key) == 0)
            unit = chassis;
    }
    if (!unit || unit->equipment || unit->is_system)
        unit = add_unit(layout, equipment, false);
    unit->equipment = equipment->body;
}

Layout *layout_read(Walk *walk, json_t *root)
{
    Layout *layout = g_new0(Layout, 1);
    const GPtrArray *chassis_routes = profile_paths(PATHS_CHASSIS_LISTS);
    g_autoptr(GPtrArray) systems = g_ptr_array_new();
    g_autoptr(GPtrArray) chassis = g_ptr_array_new();

    *layout = (Layout){walk, root, g_ptr_array_new_with_free_func(unit_free),
                       g_hash_table_new(g_str_hash, g_str_equal)};
    walk_prefetch(walk, root, "Systems*");
    FOR_EACH (const char, route, chassis_routes)
        walk_prefetch(walk, root, route);
    for (size_t i = 0; i < G_N_ELEMENTS(equipment_routes); i++)
        walk_prefetch(walk, root, equipment_routes[i]);

    read_list(layout, "Systems*", systems);
    FOR_EACH (const char, route, chassis_routes)
        read_list(layout, route, chassis);
    if (systems->len == 0)
        recover_list(walk, chassis, "Links/ComputerSystems*", systems);
    else if (chassis->len == 0)
        recover_list(walk, systems, "Links/Chassis*", chassis);

    add_systems(layout, systems);
    find_only_node(layout);
    FOR_EACH (const Resource, resource, chassis)
        if (!error_is(resource->error, ERR_BMC_NOT_FOUND))
            add_unit(layout, resource, false);
    for (size_t i = 0; i < G_N_ELEMENTS(equipment_routes); i++) {
        g_autoptr(GPtrArray) equipment = walk_reach(walk, root, equipment_routes[i]);
        FOR_EACH (const Resource, resource, equipment)
            if (resource->body)
                add_equipment(layout, resource);
    }
    return layout;
}
