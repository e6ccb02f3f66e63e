#include "backends/redfish/map/parts.h"

#include <string.h>

#include "backends/redfish/map/field.h"
#include "backends/redfish/map/gauge.h"
#include "backends/redfish/map/link.h"
#include "backends/redfish/map/part.h"
#include "backends/redfish/map/profile.h"
#include "src/base/collections.h"

#define MOST_MEMORY_GIB 1e9

typedef struct {
    Component *component;
    char *id;
    guint list;
} Found;

typedef struct {
    const Layout *layout;
    Survey *survey;
    GPtrArray *found;
    GHashTable *uris;
    GHashTable *by_identity; /* of Found */
    GHashTable *kinds_owned; /* "OWNER KIND" */
    guint list;              /* counts the lists read */
} Parts;

typedef struct {
    const char *route;
    const char *kind;
} Source;

static const Source system_sources[] = {
    {"Processors*", "processor"},
    {"Memory*", "memory"},
    {"Storage* Drives*", "drive"},
    {"EthernetInterfaces*", "nic"},
};

static const Source chassis_sources[] = {
    {"Processors*", "processor"},
    {"Drives*", "drive"},
    {"NetworkAdapters*", "nic"},
    {"PCIeDevices*", "pcie"},
};

static const Source equipment_sources[] = {
    {"Mains*", "circuit"},   {"Branches*", "circuit"}, {"Subfeeds*", "circuit"},
    {"Feeders*", "circuit"}, {"Outlets*", "outlet"},
};

static void found_free(void *data)
{
    Found *found = data;

    g_free(found->id);
    g_free(found);
}

static char *kind_key(const Asset *owner, const char *kind, const char *rest)
{
    return g_strdup_printf("%p %s %s", (const void *)owner, kind, rest);
}

static bool owns(const Parts *parts, const Asset *owner, const char *kind)
{
    g_autofree char *key = kind_key(owner, kind, "");

    return g_hash_table_contains(parts->kinds_owned, key);
}

static void fill_gap(char **text, char **from)
{
    if (!*text)
        *text = g_steal_pointer(from);
}

static void merge(Component *kept, Component *repeat)
{
    fill_gap(&kept->manufacturer, &repeat->manufacturer);
    fill_gap(&kept->model, &repeat->model);
    fill_gap(&kept->serial, &repeat->serial);
    fill_gap(&kept->part_number, &repeat->part_number);
    fill_gap(&kept->firmware, &repeat->firmware);
    kept->health = MAX(kept->health, repeat->health);
}

/* One part may show in two lists: a drive under its controller and under its backplane. Within
 * one list, equal serial numbers are the device's mistake and the parts are distinct. */
static bool merge_if_repeat(Parts *parts, Found *found)
{
    Component *component = found->component;
    bool id_is_telling = found->id[strspn(found->id, "0123456789")] != '\0' &&
                         !g_str_equal(component->kind, "circuit");
    const char *const identities[] = {component->serial, id_is_telling ? found->id : NULL};

    for (size_t i = 0; i < G_N_ELEMENTS(identities); i++) {
        if (!identities[i])
            continue;
        g_autofree char *key = kind_key(component->owner, component->kind, identities[i]);
        Found *other = g_hash_table_lookup(parts->by_identity, key);
        if (!other || other->list == found->list)
            continue;
        /* Bay0 of one backplane is not Bay0 of the next. */
        bool same_serial =
            component->serial && !g_strcmp0(component->serial, other->component->serial);
        if (same_serial || (!other->component->serial && g_str_equal(component->kind, "nic"))) {
            merge(other->component, component);
            return true;
        }
    }
    for (size_t i = 0; i < G_N_ELEMENTS(identities); i++)
        if (identities[i])
            g_hash_table_insert(parts->by_identity,
                                kind_key(component->owner, component->kind, identities[i]), found);
    return false;
}

static void add_part(Parts *parts, const Asset *owner, const char *kind, const char *uri,
                     json_t *body)
{
    if (!kind || !part_is_fitted(kind, body))
        return;
    g_hash_table_add(parts->kinds_owned, kind_key(owner, kind, ""));
    if (!g_hash_table_add(parts->uris, g_strdup(uri)))
        return;

    g_autoptr(Component) component = part_describe(owner, kind, body);
    Found *found = g_new(Found, 1);
    *found = (Found){component, field_label(body, "Id"), parts->list};
    if (!found->id)
        found->id = field_label(body, "MemberId");
    if (!found->id)
        found->id = g_strdup(link_leaf(uri));
    if (merge_if_repeat(parts, found)) {
        found_free(found);
        return;
    }
    component->uri = g_strdup(uri);
    g_ptr_array_add(parts->found, found);
    g_ptr_array_add(parts->survey->components, g_steal_pointer(&component));
}

/* An accelerator board shows the CPUs of its host, at times with nothing to know them by. */
static bool repeats_host_cpu(const Parts *parts, const Unit *unit, const char *kind, json_t *body)
{
    g_autofree char *serial = field_text(body, "SerialNumber");

    if (!unit->host || serial || g_strcmp0(kind, "processor") != 0)
        return false;
    g_autoptr(GPtrArray) own = walk_reach(parts->layout->walk, unit->host->body, "Processors*");
    return own->len > 0;
}

/* Returns how many members answered. */
static guint add_list(Parts *parts, const Unit *unit, json_t *body, const Source *source)
{
    g_autoptr(GPtrArray) members = walk_reach(parts->layout->walk, body, source->route);
    const Asset *owner = unit->owner->asset;
    guint answered = 0;

    parts->list++;
    FOR_EACH (const Resource, member, members) {
        const char *kind = source->kind;
        if (g_str_equal(kind, "processor")) {
            kind = part_processor_kind(member->body);
            if (repeats_host_cpu(parts, unit, kind, member->body))
                kind = NULL;
            if (kind)
                g_hash_table_add(parts->kinds_owned, kind_key(owner, kind, "as processor"));
        } else if (g_str_equal(kind, "pcie")) {
            /* An accelerator that is listed as a processor must not count twice. */
            g_autofree char *listed =
                kind_key(owner, part_device_kind(member->body), "as processor");
            if (!g_hash_table_contains(parts->kinds_owned, listed))
                kind = part_device_kind(member->body);
        }
        add_part(parts, owner, kind, member->key, member->body);
        answered += member->body != NULL;
    }
    return answered;
}

/* Parts that are elements of an array in each resource along a route. */
static void add_elements(Parts *parts, const Unit *unit, const char *route, const char *array_name,
                         const char *kind)
{
    g_autoptr(GPtrArray) resources = walk_reach(parts->layout->walk, unit->body, route);

    FOR_EACH (const Resource, resource, resources) {
        json_t *array = field_at(resource->body, array_name);
        g_autoptr(GPtrArray) identities = gauge_element_identities(array);
        parts->list++;
        for (guint i = 0; i < identities->len; i++) {
            g_autofree char *uri = g_strdup_printf("%s#/%s/%s", resource->key, array_name,
                                                   (const char *)identities->pdata[i]);
            add_part(parts, unit->owner->asset, kind, uri, elements_get(array, i));
        }
    }
}

/* The subsystems say more of a part than the older arrays, which list the same ones. */
static void add_either_model(Parts *parts, const Unit *unit, const Source *newer,
                             ProfilePaths older, const char *array_name)
{
    const GPtrArray *routes = profile_paths(older);

    if (add_list(parts, unit, unit->body, newer) > 0)
        return;
    FOR_EACH (const char, route, routes)
        add_elements(parts, unit, route, array_name, newer->kind);
}

static void add_unit_parts(Parts *parts, const Unit *unit)
{
    const Source *sources = unit->is_system ? system_sources : chassis_sources;
    size_t count = unit->is_system ? G_N_ELEMENTS(system_sources) : G_N_ELEMENTS(chassis_sources);

    for (size_t i = 0; i < count; i++)
        add_list(parts, unit, unit->body, &sources[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(equipment_sources); i++)
        add_list(parts, unit, unit->equipment, &equipment_sources[i]);
    add_either_model(parts, unit, &(Source){ROUTE_FANS, "fan"}, PATHS_THERMAL_LINKS, "Fans");
    add_either_model(parts, unit, &(Source){ROUTE_SUPPLIES, "supply"}, PATHS_POWER_LINKS,
                     "PowerSupplies");
}

/* These lists mostly repeat others, so they are read only where those gave nothing. */
static void add_spare_lists(Parts *parts)
{
    const Layout *layout = parts->layout;
    const GPtrArray *drive_routes = profile_paths(PATHS_SPARE_DRIVES);

    FOR_EACH (const Unit, unit, layout->units) {
        if (!owns(parts, unit->owner->asset, "pcie"))
            walk_prefetch(layout->walk, unit->body,
                          unit->is_system ? "PCIeDevices*" : "Links/PCIeDevices*");
        if (unit->is_system && !owns(parts, unit->owner->asset, "drive"))
            walk_prefetch(layout->walk, unit->body, "SimpleStorage*");
    }
    FOR_EACH (const Unit, unit, layout->units) {
        const Asset *owner = unit->owner->asset;
        if (!owns(parts, owner, "pcie"))
            add_list(parts, unit, unit->body,
                     &(Source){unit->is_system ? "PCIeDevices*" : "Links/PCIeDevices*", "pcie"});
        FOR_EACH (const char, route, drive_routes)
            if (!owns(parts, owner, "drive"))
                add_list(parts, unit, unit->body, &(Source){route, "drive"});
        if (!owns(parts, owner, "drive"))
            add_elements(parts, unit, "SimpleStorage*", "Devices", "drive");
    }
}

const Unit *parts_manager_home(const Layout *layout, json_t *manager)
{
    json_t *servers = field_at(manager, "Links/ManagerForServers");
    const Unit *unit = NULL;

    if (elements_count(servers) == 1)
        unit = layout_unit(layout, elements_get(servers, 0));
    if (!unit)
        unit = layout_unit(layout, field_at(manager, "Links/ManagerInChassis"));
    if (!unit)
        unit = layout_unit(layout, elements_get(field_at(manager, "Links/ManagerForChassis"), 0));
    if (unit)
        return unit;
    for (unit = layout->units->pdata[0]; unit->parent;)
        unit = unit->parent;
    return unit;
}

static void add_managers(Parts *parts)
{
    const Layout *layout = parts->layout;
    g_autoptr(GPtrArray) managers = walk_reach(layout->walk, layout->root, "Managers*");

    parts->list++;
    FOR_EACH (const Resource, manager, managers)
        add_part(parts, parts_manager_home(layout, manager->body)->owner->asset, "manager",
                 manager->key, manager->body);
}

/* Where every socket is called "Processor", the ids tell them apart. */
static void name_parts(const GPtrArray *all)
{
    g_autoptr(GHashTable) uses = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    FOR_EACH (const Found, found, all) {
        const Component *part = found->component;
        char *key = kind_key(part->owner, part->kind, part->name ? part->name : "");
        int count = GPOINTER_TO_INT(g_hash_table_lookup(uses, key));
        g_hash_table_insert(uses, key, GINT_TO_POINTER(count + 1));
    }
    FOR_EACH (const Found, found, all) {
        Component *part = found->component;
        g_autofree char *key = kind_key(part->owner, part->kind, part->name ? part->name : "");
        if (part->name && GPOINTER_TO_INT(g_hash_table_lookup(uses, key)) == 1)
            continue;
        g_autofree char *shared = part->name;
        if (g_ascii_isalpha(*found->id) && (!shared || !g_str_equal(part->kind, "pcie")))
            part->name = g_strdup(found->id);
        else
            part->name = g_strdup_printf("%s %s", shared ? shared : part->kind, found->id);
    }
}

static void sum_up_processors(Walk *walk, const Unit *node)
{
    g_autoptr(GPtrArray) processors = walk_reach(walk, node->body, "Processors*");
    Asset *asset = node->asset;
    int sockets = 0, fitted = 0, accelerators = 0;
    gint64 cores = 0;
    bool all_read = true;

    FOR_EACH (const Resource, processor, processors) {
        all_read &= processor->body != NULL;
        accelerators += part_accelerator_kind(processor->body) != NULL;
        if (!processor->body || g_strcmp0(part_processor_kind(processor->body), "processor") != 0)
            continue;
        sockets++;
        if (field_is_absent(processor->body))
            continue;
        fitted++;
        cores += field_count(processor->body, "TotalCores");
        if (!asset->architecture)
            asset->architecture = part_architecture(processor->body);
    }
    asset->sockets = field_count(node->body, "ProcessorSummary/Count");
    asset->cores = field_count(node->body, "ProcessorSummary/CoreCount");
    /* Some summaries count accelerators as processors. */
    if (all_read && (!asset->sockets || (accelerators > 0 && asset->sockets > sockets))) {
        asset->cores = asset->sockets ? 0 : asset->cores;
        asset->sockets = fitted;
    }
    if (all_read && !asset->cores)
        asset->cores = (int)MIN(cores, G_MAXINT);
    if (!asset->architecture)
        asset->architecture = part_architecture(field_at(node->body, "ProcessorSummary"));
}

static double memory_gib_of(Walk *walk, const Unit *node)
{
    double total = field_number(node->body, "MemorySummary/TotalSystemMemoryGiB");

    if (!(total > 0)) {
        g_autoptr(GPtrArray) modules = walk_reach(walk, node->body, "Memory*");
        total = 0;
        FOR_EACH (const Resource, module, modules) {
            if (!module->body)
                return NAN;
            if (!field_is_absent(module->body))
                total += fmax(field_number(module->body, "CapacityMiB"), 0) / 1024;
        }
    }
    return total > 0 && total < MOST_MEMORY_GIB ? total : NAN;
}

static void sum_up(const Parts *parts, const Unit *unit)
{
    if (unit->is_system) {
        sum_up_processors(parts->layout->walk, unit);
        unit->asset->memory_gib = memory_gib_of(parts->layout->walk, unit);
    }
    if (owns(parts, unit->asset, "gpu"))
        unit->asset->accelerator = g_strdup("gpu");
    else if (owns(parts, unit->asset, "fpga"))
        unit->asset->accelerator = g_strdup("fpga");
}

void parts_prefetch(const Layout *layout)
{
    Walk *walk = layout->walk;

    walk_prefetch(walk, layout->root, "Managers*");
    FOR_EACH (const Unit, unit, layout->units) {
        for (size_t i = 0; unit->is_system && i < G_N_ELEMENTS(system_sources); i++)
            walk_prefetch(walk, unit->body, system_sources[i].route);
        for (size_t i = 0; !unit->is_system && i < G_N_ELEMENTS(chassis_sources); i++)
            walk_prefetch(walk, unit->body, chassis_sources[i].route);
        for (size_t i = 0; i < G_N_ELEMENTS(equipment_sources); i++)
            walk_prefetch(walk, unit->equipment, equipment_sources[i].route);
        walk_prefetch(walk, unit->body, ROUTE_FANS);
        walk_prefetch(walk, unit->body, ROUTE_SUPPLIES);
    }
}

void parts_collect(const Layout *layout, Survey *survey)
{
    g_autoptr(GPtrArray) found = g_ptr_array_new_with_free_func(found_free);
    g_autoptr(GHashTable) uris = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) identities = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) kinds = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Parts parts = {layout, survey, found, uris, identities, kinds};

    if (layout->units->len == 0)
        return;
    add_managers(&parts);
    FOR_EACH (const Unit, unit, layout->units)
        add_unit_parts(&parts, unit);
    add_spare_lists(&parts);
    name_parts(found);
    FOR_EACH (const Unit, unit, layout->units)
        if (unit->asset)
            sum_up(&parts, unit);
}
