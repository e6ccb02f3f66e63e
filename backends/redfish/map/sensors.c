/* Finds the sensors that a service lists as such: the arrays of Thermal and Power, and the members
 * of Sensors. */
#include "backends/redfish/map/candidate.h"
#include "backends/redfish/map/field.h"
#include "backends/redfish/map/link.h"
#include "backends/redfish/map/parts.h"
#include "backends/redfish/map/profile.h"
#include "src/base/collections.h"

typedef struct {
    Candidates *candidates;
    const Unit *holder;
    const Resource *resource;
    GPtrArray *identities; /* of the array being visited */
    json_t *array;
} Visit;

char *candidates_leaf_key(const Unit *holder, const char *key)
{
    return g_strdup_printf("%u %s", holder->owner->index, link_leaf(key));
}

void candidate_drop(Candidate *candidate)
{
    g_clear_pointer(&candidate->sensor, sensor_free);
}

static void candidate_free(void *data)
{
    Candidate *candidate = data;

    candidate_drop(candidate);
    g_free(candidate->name);
    g_free(candidate->alias);
    g_free(candidate);
}

static Scope scope_of(const char *text)
{
    if (profile_matches(NAMES_SUPPLY, text))
        return SCOPE_SUPPLY;
    if (profile_matches(NAMES_GPU, text))
        return SCOPE_GPU;
    if (profile_matches(NAMES_CPU, text))
        return SCOPE_CPU;
    return profile_matches(NAMES_OTHER_PART, text) ? SCOPE_OTHER_PART : SCOPE_GENERAL;
}

static SensorKind kind_of_share(json_t *item, const char *name)
{
    if (profile_matches(NAMES_UTILIZATION, name))
        return SENSOR_UTILIZATION;
    if (field_is(item, "PhysicalContext", "Fan") || profile_matches(NAMES_FAN, name) ||
        field_at(item, "SpeedRPM"))
        return SENSOR_FAN;
    return SENSOR_OTHER;
}

/* In a shared chassis, a sensor that is related to one node and nothing else is that node's. */
static const Unit *owner_of(const Layout *layout, const Unit *holder, json_t *item)
{
    json_t *related = field_at(item, "RelatedItem");
    const Unit *owner = NULL;

    for (size_t i = 0; holder->nodes_held > 1 && i < elements_count(related); i++) {
        const Unit *unit = layout_unit_above(layout, link_of(elements_get(related, i)));
        if (!unit || !unit->owner->is_system || (owner && owner != unit->owner))
            return holder->owner;
        owner = unit->owner;
    }
    return owner ? owner : holder->owner;
}

Candidate *candidates_add(Candidates *candidates, const Unit *holder, const Resource *resource,
                          const Gauge *gauge, const char *identity, char *name)
{
    g_autofree char *locator = gauge_locator(gauge, identity);

    if (!g_hash_table_add(candidates->places, g_strconcat(resource->key, "#", locator, NULL))) {
        g_free(name);
        return NULL;
    }
    Quantity quantity = gauge_quantity(gauge);
    g_autofree char *unit = quantity.unit ? label_clean(quantity.unit) : NULL;
    Candidate *candidate = g_new0(Candidate, 1);
    candidate->gauge = *gauge;
    candidate->holder = holder;
    candidate->owner = owner_of(candidates->layout, holder, gauge->item);
    candidate->name = name;
    candidate->value = gauge_read(gauge, &quantity).value;
    candidate->scope = scope_of(name);
    if (candidate->scope == SCOPE_GENERAL)
        candidate->scope = scope_of(field_word(gauge->item, "PhysicalContext"));

    Sensor *sensor = sensor_new(candidate->owner->asset, quantity.kind);
    if (sensor->kind == SENSOR_OTHER && g_strcmp0(unit, "%") == 0)
        sensor->kind = kind_of_share(gauge->item, name);
    sensor->unit = g_intern_string(unit);
    sensor->uri = g_intern_string(resource->link);
    sensor->locator = g_intern_string(locator);
    sensor->bulk_uri = g_intern_string(resource->bulk_link);
    sensor->thresholds = gauge_thresholds(gauge, &quantity);
    candidate->sensor = sensor;
    g_ptr_array_add(candidates->all, candidate);
    return candidate;
}

static bool has_value_field(const Gauge *gauge)
{
    const GaugeField *field = gauge->field;

    for (size_t i = 0; i < G_N_ELEMENTS(field->values) && field->values[i]; i++)
        if (json_object_get(gauge->item, field->values[i]))
            return true;
    return false;
}

/* Further elements of PowerControl meter the CPUs or the memory. A lone one may be measured at the
 * supplies, and on a system it is all of that system, whatever it is called. */
static bool meters_all(const Candidate *control)
{
    if (control->scope == SCOPE_GENERAL)
        return true;
    return elements_count(control->gauge.array) == 1 &&
           (control->scope == SCOPE_SUPPLY || control->holder->is_system);
}

static void visit_element(const Gauge *gauge, void *data)
{
    Visit *visit = data;
    bool is_control = gauge->field->kind == SENSOR_POWER;

    if (gauge->field->shape != SHAPE_ELEMENT)
        return;
    if (visit->array != gauge->array) {
        g_clear_pointer(&visit->identities, g_ptr_array_unref);
        visit->identities = gauge_element_identities(gauge->array);
        visit->array = gauge->array;
    }
    g_autofree char *name = gauge_item_name(gauge->item);
    /* An element of PowerControl may hold nothing but a limit. */
    if ((!name || is_control) && !has_value_field(gauge))
        return;
    if (!name) {
        name = g_strdup(gauge->field->noun);
        *name = g_ascii_toupper(*name);
    }
    Candidate *candidate =
        candidates_add(visit->candidates, visit->holder, visit->resource, gauge,
                       visit->identities->pdata[gauge->index], g_steal_pointer(&name));
    if (candidate && is_control && meters_all(candidate)) {
        candidate->scope = SCOPE_GENERAL;
        candidate->figure = FIGURE_CONTROL;
    }
}

static void add_elements(Candidates *candidates, const Unit *unit, ProfilePaths which)
{
    const GPtrArray *routes = profile_paths(which);

    FOR_EACH (const char, route, routes) {
        g_autoptr(GPtrArray) resources = walk_reach(candidates->layout->walk, unit->body, route);
        FOR_EACH (const Resource, resource, resources) {
            Visit visit = {candidates, unit, resource};
            gauges_each(resource->body, visit_element, &visit);
            g_clear_pointer(&visit.identities, g_ptr_array_unref);
        }
    }
}

static Figure figure_of_sensor(const Candidate *candidate)
{
    json_t *item = candidate->gauge.item;

    if (candidate->sensor->kind != SENSOR_POWER ||
        !field_is_any(item, "ElectricalContext", WORDS("", "Total")) ||
        field_is(item, "PhysicalSubContext", "Output"))
        return FIGURE_NONE;
    if (profile_matches(NAMES_DRAW, candidate->name))
        return FIGURE_BY_NAME;
    if (candidate->scope == SCOPE_GENERAL && field_is(item, "PhysicalContext", "Chassis"))
        return FIGURE_BY_CONTEXT;
    bool is_input = field_is(item, "PhysicalSubContext", "Input") ||
                    profile_matches(NAMES_INPUT, candidate->name);
    return candidate->scope == SCOPE_SUPPLY && is_input ? FIGURE_SUPPLY_SENSOR : FIGURE_NONE;
}

/* Returns how many the collection lists. */
static guint add_members(Candidates *candidates, const Unit *unit, json_t *body)
{
    g_autoptr(GPtrArray) members = walk_reach(candidates->layout->walk, body, "Sensors*");

    FOR_EACH (const Resource, member, members) {
        Gauge gauge = gauge_of_sensor(member->body);
        if (!member->body || gauge_is_discrete(&gauge))
            continue;
        char *name = gauge_item_name(member->body);
        if (!name)
            name = label_clean(link_leaf(member->key));
        Candidate *candidate = candidates_add(candidates, unit, member, &gauge, NULL,
                                              name ? name : g_strdup("Sensor"));
        if (!candidate)
            continue;
        candidate->figure = figure_of_sensor(candidate);
        g_hash_table_insert(candidates->by_source, g_strdup(member->key), candidate);
        g_hash_table_insert(candidates->by_source, candidates_leaf_key(unit, member->key),
                            candidate);
    }
    return members->len;
}

void sensors_prefetch(const Layout *layout)
{
    static const ProfilePaths lists[] = {PATHS_THERMAL_LINKS, PATHS_POWER_LINKS,
                                         PATHS_LEAK_DETECTORS};

    FOR_EACH (const Unit, unit, layout->units) {
        for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
            const GPtrArray *routes = profile_paths(lists[i]);
            FOR_EACH (const char, route, routes)
                walk_prefetch(layout->walk, unit->body, route);
        }
        walk_prefetch(layout->walk, unit->body, "Sensors*");
        walk_prefetch(layout->walk, unit->body, "EnvironmentMetrics");
        walk_prefetch(layout->walk, unit->body, ROUTE_SUPPLIES " Metrics");
        walk_prefetch(layout->walk, unit->body, "Processors* EnvironmentMetrics");
        walk_prefetch(layout->walk, unit->equipment, "Metrics");
    }
}

/* So that the inventory shows an alarm before anybody has read the sensors. */
static void count_for_owner(const Candidate *candidate)
{
    AssetSummary *owner = &candidate->owner->asset->last;
    Quantity quantity = gauge_quantity(&candidate->gauge);
    Reading reading = gauge_read(&candidate->gauge, &quantity);

    gauge_judge(candidate->sensor, owner->power && owner->power != POWER_ON, &reading);
    if (!reading.absent && reading.health > HEALTH_OK)
        owner->health = MAX(owner->health, reading.health);
}

void sensors_collect(const Layout *layout, Survey *survey)
{
    g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func(candidate_free);
    g_autoptr(GHashTable) by_source = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) places = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autofree int *supplies = g_new0(int, layout->units->len);
    Candidates candidates = {layout, all, by_source, places, supplies};

    FOR_EACH (const Unit, unit, layout->units) {
        add_elements(&candidates, unit, PATHS_THERMAL_LINKS);
        add_elements(&candidates, unit, PATHS_POWER_LINKS);
        /* Power equipment once listed its sensors itself, and may still repeat them there. */
        if (add_members(&candidates, unit, unit->body) == 0)
            add_members(&candidates, unit, unit->equipment);
    }
    candidates_add_processor_temperatures(&candidates);
    candidates_add_excerpts(&candidates);
    candidates_drop_twins(&candidates);
    candidates_add_states(&candidates);
    candidates_assign_roles(&candidates);
    candidates_assign_names(&candidates);
    FOR_EACH (Candidate, candidate, all) {
        if (!candidate->sensor)
            continue;
        count_for_owner(candidate);
        g_ptr_array_add(survey->sensors, g_steal_pointer(&candidate->sensor));
    }
}
