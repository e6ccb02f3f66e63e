/* Works out what holds what. Services say it from the inside, from the outside, by their URIs or
 * not at all, and may contradict themselves. */
#include "backends/redfish/map/field.h"
#include "backends/redfish/map/layout.h"
#include "backends/redfish/map/link.h"
#include "backends/redfish/map/profile.h"
#include "src/base/collections.h"

#define MOST_DEPTH 16

/* The units that a body links to at any of a profile's paths. */
static GPtrArray *linked_units(const Layout *layout, const Unit *unit, ProfilePaths which)
{
    const GPtrArray *paths = profile_paths(which);
    GPtrArray *units = g_ptr_array_new();

    FOR_EACH (const char, path, paths) {
        json_t *links = field_at(unit->body, path);
        for (size_t i = 0; i < elements_count(links); i++) {
            Unit *other = layout_unit(layout, elements_get(links, i));
            if (other && other != unit)
                g_ptr_array_add(units, other);
        }
    }
    return units;
}

static void put_inside(Unit *unit, Unit *chassis)
{
    if (!chassis || chassis->is_system)
        return;
    if (unit->is_system)
        g_hash_table_add(unit->listed, chassis);
    else if (!unit->parent && chassis != unit && !unit_is_inside(chassis, unit))
        unit->parent = chassis;
}

static bool is_placed(const Unit *unit)
{
    return unit->parent || g_hash_table_size(unit->listed) > 0;
}

static void nest_by_links(Layout *layout)
{
    FOR_EACH (Unit, unit, layout->units) {
        g_autoptr(GPtrArray) containers = linked_units(layout, unit, PATHS_CONTAINER_LINKS);
        FOR_EACH (Unit, container, containers)
            put_inside(unit, container);
    }
    FOR_EACH (Unit, unit, layout->units) {
        g_autoptr(GPtrArray) contents = linked_units(layout, unit, PATHS_CONTENT_LINKS);
        FOR_EACH (Unit, content, contents)
            put_inside(content, unit);
    }
}

static void nest_by_uris(Layout *layout)
{
    g_autoptr(GHashTable) chassis_by_leaf = g_hash_table_new(g_str_hash, g_str_equal);

    FOR_EACH (Unit, unit, layout->units) {
        g_autofree char *above = g_strdup(unit->resource->key);
        if (link_climb(above))
            put_inside(unit, layout_unit_above(layout, above));
        if (!unit->is_system)
            g_hash_table_insert(chassis_by_leaf, (char *)link_leaf(unit->resource->key), unit);
    }
    /* With no links at all, Systems/Node0 is in Chassis/Node0. */
    FOR_EACH (Unit, unit, layout->units)
        if (unit->is_system && !is_placed(unit))
            put_inside(unit, g_hash_table_lookup(chassis_by_leaf, link_leaf(unit->resource->key)));
}

/* Blades need an enclosure, so where there is just one they are in it. */
static void nest_loose_blades(Layout *layout)
{
    Unit *enclosure = NULL;

    FOR_EACH (Unit, unit, layout->units) {
        if (!field_is(unit->body, "ChassisType", "Enclosure"))
            continue;
        if (enclosure)
            return;
        enclosure = unit;
    }
    FOR_EACH (Unit, unit, layout->units)
        if (unit_is_blade(unit))
            put_inside(unit, enclosure);
}

static void count_node(Unit *node)
{
    /* A DPU is a node, but does not make the server around its card a shared one. */
    bool is_on_a_card = field_is(node->body, "SystemType", "DPU");
    GHashTableIter iterator;
    void *listed;

    g_hash_table_iter_init(&iterator, node->listed);
    while (g_hash_table_iter_next(&iterator, &listed, NULL))
        for (Unit *chassis = listed; chassis && chassis->last_node_held != node;
             chassis = is_on_a_card ? NULL : chassis->parent) {
            chassis->last_node_held = node;
            chassis->nodes_held++;
        }
}

/* Whether one chassis is a better answer than another to "where is this node?". */
static bool is_better_home(const Unit *a, const Unit *b, const GPtrArray *named_by_node)
{
    bool a_is_named = g_ptr_array_find((GPtrArray *)named_by_node, a, NULL);
    bool b_is_named = g_ptr_array_find((GPtrArray *)named_by_node, b, NULL);

    if (a->nodes_held != b->nodes_held)
        return a->nodes_held < b->nodes_held;
    if (unit_is_piece(a) != unit_is_piece(b))
        return unit_is_piece(b);
    if (a_is_named != b_is_named)
        return a_is_named;
    if (unit_depth(a) != unit_depth(b))
        return unit_depth(a) > unit_depth(b);
    return a->index < b->index;
}

static void choose_home(const Layout *layout, Unit *node)
{
    g_autoptr(GPtrArray) named = linked_units(layout, node, PATHS_CONTAINER_LINKS);
    GHashTableIter iterator;
    void *chassis;

    g_hash_table_iter_init(&iterator, node->listed);
    while (g_hash_table_iter_next(&iterator, &chassis, NULL))
        if (!node->parent || is_better_home(chassis, node->parent, named))
            node->parent = chassis;
    /* OpenBMC names the controller's own chip as the chassis. */
    while (node->parent && field_is(node->parent->body, "ChassisType", "Component") &&
           node->parent->parent && node->parent->parent->nodes_held == 1)
        node->parent = node->parent->parent;
}

static void mark_board_chassis(const Unit *board)
{
    GHashTableIter iterator;
    void *listed;

    g_hash_table_iter_init(&iterator, board->listed);
    while (g_hash_table_iter_next(&iterator, &listed, NULL))
        if (((Unit *)listed)->nodes_held == 0)
            ((Unit *)listed)->host = board->host;
}

static bool has_own_sensors(const Unit *node)
{
    return link_of(profile_field(node->body, PATHS_POWER_LINKS)) ||
           link_of(profile_field(node->body, PATHS_THERMAL_LINKS));
}

static Unit *owner_of(const Layout *layout, Unit *unit)
{
    if (layout->only_node)
        return layout->only_node;
    if (unit->is_system)
        return unit;
    const Unit *holder = unit;
    while (holder->nodes_held == 0 && holder->parent)
        holder = holder->parent;
    /* Where a node has sensors of its own, those of its carrier are about the carrier. */
    if (holder->nodes_held != 1 || has_own_sensors(holder->last_node_held))
        return unit;
    return holder->last_node_held;
}

void layout_nest(Layout *layout)
{
    nest_by_links(layout);
    nest_by_uris(layout);
    nest_loose_blades(layout);
    FOR_EACH (Unit, unit, layout->units)
        if (unit_depth(unit) > MOST_DEPTH)
            unit->parent = NULL;
    FOR_EACH (Unit, unit, layout->units)
        if (unit_is_node(unit))
            count_node(unit);
    FOR_EACH (Unit, unit, layout->units) {
        if (unit_is_node(unit))
            choose_home(layout, unit);
        else if (unit->is_system)
            mark_board_chassis(unit);
        unit->owner = owner_of(layout, unit);
    }
}
