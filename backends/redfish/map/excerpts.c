/* Readings that ride along in other resources: metrics, fans, supplies, outlets. One that names a
 * known Sensor as its source only tells us more about that sensor. Any other may still repeat
 * one, so it is listed only where nothing of its kind measures that part yet. */
#include <string.h>

#include "backends/redfish/map/candidate.h"
#include "backends/redfish/map/field.h"
#include "backends/redfish/map/link.h"
#include "backends/redfish/map/part.h"
#include "backends/redfish/map/parts.h"
#include "backends/redfish/map/profile.h"
#include "backends/redfish/map/status.h"
#include "src/base/collections.h"

/* For each kind, a bit for each Scope that has a sensor. */
typedef struct {
    guint8 scopes[SENSOR_KIND_COUNT];
    bool has_total;
} Coverage;

typedef struct {
    Candidates *candidates;
    Coverage *by_holder, *by_owner;
    guint counted; /* candidates that the coverage takes in */

    /* What is being read. */
    const Unit *unit;
    const Resource *resource;
    const char *subject; /* begins the names, or NULL */
    Scope scope;
    Figure figure; /* of its power reading */
    bool is_circuit;
} Excerpts;

static void update_coverage(Excerpts *excerpts)
{
    const GPtrArray *all = excerpts->candidates->all;

    for (; excerpts->counted < all->len; excerpts->counted++) {
        const Candidate *candidate = all->pdata[excerpts->counted];
        Coverage *held = &excerpts->by_holder[candidate->holder->index];
        SensorKind kind = candidate->sensor->kind;
        held->scopes[kind] |= 1 << candidate->scope;
        held->has_total |= candidate->figure >= FIGURE_BY_CONTEXT;
        excerpts->by_owner[candidate->owner->index].scopes[kind] |= 1 << candidate->scope;
    }
}

static Figure figure_of(const Excerpts *excerpts, const Gauge *gauge)
{
    const GaugeField *field = gauge->field;

    if (excerpts->scope == SCOPE_SUPPLY)
        return g_str_equal(field->noun, "input power") ? FIGURE_SUPPLY_INPUT : FIGURE_NONE;
    return g_str_equal(field->key, "PowerWatts") ? excerpts->figure : FIGURE_NONE;
}

static bool is_covered(const Excerpts *excerpts, const Gauge *gauge)
{
    const Coverage *held = &excerpts->by_holder[excerpts->unit->index];
    const Coverage *owned = &excerpts->by_owner[excerpts->unit->owner->index];
    SensorKind kind = gauge->field->kind;

    if (excerpts->is_circuit)
        return false;
    if (figure_of(excerpts, gauge) == FIGURE_METRICS)
        return held->has_total;
    if (excerpts->scope == SCOPE_GENERAL)
        return held->scopes[kind] & ~(1 << SCOPE_SUPPLY);
    return (excerpts->scope == SCOPE_SUPPLY ? held : owned)->scopes[kind] & 1 << excerpts->scope;
}

/* Whether the same body has this reading in a better form. */
static bool is_second_form(const Gauge *gauge)
{
    static const struct {
        const char *key, *better;
    } forms[] = {
        {"EnergykWh", "EnergyJoules"},           {"PolyPhaseVoltage", "Voltage"},
        {"PolyPhaseCurrentAmps", "CurrentAmps"}, {"PolyPhasePowerWatts", "PowerWatts"},
        {"PolyPhaseEnergykWh", "EnergykWh"},
    };
    const GaugeField *field = gauge->field;

    if (field->kind == SENSOR_FAN && g_str_equal(field->values[0], "Reading"))
        return !isnan(field_number(gauge->item, "SpeedRPM"));
    if (g_str_equal(field->key, "TemperatureSummaryCelsius"))
        return elements_count(field_at(gauge->body, "TemperatureReadingsCelsius")) > 0;
    if (gauge->member && json_object_size(field_at(gauge->body, field->key)) > 1)
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++)
        if (g_str_equal(field->key, forms[i].key))
            return json_is_object(field_at(gauge->body, forms[i].better));
    return false;
}

static bool has_reading(const Gauge *gauge)
{
    const GaugeField *field = gauge->field;
    /* In these a null is a field that the device never fills in, not a reading that is missing;
     * an empty bay and a failed supply have cause for one. */
    bool needs_number = g_str_equal(field->values[0], "SpeedRPM") ||
                        (field->shape == SHAPE_SUPPLY && !field_is_absent(gauge->item) &&
                         status_of(gauge->item).health <= HEALTH_OK);

    for (size_t i = 0; i < G_N_ELEMENTS(field->values) && field->values[i]; i++)
        if (needs_number ? !isnan(field_number(gauge->item, field->values[i]))
                         : field_at(gauge->item, field->values[i]) != NULL)
            return true;
    return false;
}

static char *name_of(const Excerpts *excerpts, const Gauge *gauge)
{
    g_autofree char *own = gauge_item_name(gauge->item);
    g_autoptr(GString) name = g_string_new(excerpts->subject);

    if (gauge->field->shape == SHAPE_SUPPLY) {
        g_string_append_printf(name, "PSU %zu", gauge->index + 1);
    } else if (own) {
        g_string_append_printf(name, " %s", own);
        return label_clean(name->str);
    } else if (gauge->member) {
        g_string_append_printf(name, " %s", gauge->member);
    }
    if (!g_str_equal(gauge->field->noun, "speed") || name->len == 0)
        g_string_append_printf(name, " %s", gauge->field->noun);
    if (gauge->array && gauge->field->shape != SHAPE_SUPPLY)
        g_string_append_printf(name, " %zu", gauge->index + 1);
    char *clean = label_clean(name->str);
    *clean = g_ascii_toupper(*clean);
    return clean;
}

static Candidate *find_source(const Excerpts *excerpts, const char *key)
{
    GHashTable *by_source = excerpts->candidates->by_source;
    Candidate *source = g_hash_table_lookup(by_source, key);
    g_autofree char *leaf_key = candidates_leaf_key(excerpts->unit, key);

    return source ? source : g_hash_table_lookup(by_source, leaf_key);
}

static void annotate(Excerpts *excerpts, const Gauge *gauge, Candidate *source)
{
    Sensor *sensor = source->sensor;

    if (!source->alias && excerpts->subject)
        source->alias = name_of(excerpts, gauge);
    if (gauge->field->kind == SENSOR_FAN && g_strcmp0(sensor->unit, "%") == 0)
        sensor->kind = SENSOR_FAN;
    if (excerpts->scope != SCOPE_GENERAL && source->figure < FIGURE_BY_NAME) {
        source->scope = excerpts->scope;
        if (source->figure == FIGURE_BY_CONTEXT)
            source->figure = FIGURE_NONE;
    }
    if (sensor->kind == SENSOR_POWER && source->holder == excerpts->unit)
        source->figure = MAX(source->figure, figure_of(excerpts, gauge));
    if (excerpts->scope == SCOPE_SUPPLY)
        excerpts->by_holder[excerpts->unit->index].scopes[sensor->kind] |= 1 << SCOPE_SUPPLY;
}

typedef struct {
    Excerpts *excerpts;
    json_t *array;
    GPtrArray *identities;
} Visit;

static void visit_excerpt(const Gauge *gauge, void *data)
{
    Visit *visit = data;
    Excerpts *excerpts = visit->excerpts;
    const char *link = link_of(field_at(gauge->item, "DataSourceUri"));
    g_autofree char *key = link ? link_key(link) : NULL;
    Candidate *source = key ? find_source(excerpts, key) : NULL;

    if (gauge->field->shape == SHAPE_ELEMENT || gauge->field->shape == SHAPE_ELEMENT_STATE)
        return;
    if (source) {
        annotate(excerpts, gauge, source);
        return;
    }
    if (!has_reading(gauge) || is_second_form(gauge) || is_covered(excerpts, gauge))
        return;
    if (gauge->array && visit->array != gauge->array) {
        g_clear_pointer(&visit->identities, g_ptr_array_unref);
        visit->identities = gauge_element_identities(gauge->array);
        visit->array = gauge->array;
    }
    Candidate *candidate = candidates_add(
        excerpts->candidates, excerpts->unit, excerpts->resource, gauge,
        gauge->array ? visit->identities->pdata[gauge->index] : NULL, name_of(excerpts, gauge));
    if (!candidate)
        return;
    if (excerpts->scope != SCOPE_GENERAL)
        candidate->scope = excerpts->scope;
    candidate->figure = figure_of(excerpts, gauge);
    if (key)
        g_hash_table_insert(excerpts->candidates->by_source, g_steal_pointer(&key), candidate);
}

static void read_route(Excerpts *excerpts, json_t *body, const char *route)
{
    g_autoptr(GPtrArray) resources = walk_reach(excerpts->candidates->layout->walk, body, route);

    FOR_EACH (const Resource, resource, resources) {
        Visit visit = {excerpts};
        excerpts->resource = resource;
        gauges_each(resource->body, visit_excerpt, &visit);
        g_clear_pointer(&visit.identities, g_ptr_array_unref);
    }
}

static void begin(Excerpts *excerpts, Scope scope, Figure figure)
{
    update_coverage(excerpts);
    excerpts->scope = scope;
    excerpts->figure = figure;
    excerpts->subject = NULL;
    excerpts->is_circuit = false;
}

/* "Outlet A1" for the id A1, but not "Outlet Outlet1". */
static char *subject_of(const Resource *part, const char *word)
{
    g_autofree char *id = field_label(part->body, "Id");

    if (!id)
        id = label_clean(link_leaf(part->key));
    g_autofree char *lower = g_ascii_strdown(id ? id : "", -1);
    g_autofree char *lower_word = g_ascii_strdown(word, -1);
    return strstr(lower, lower_word) ? g_steal_pointer(&id) : g_strjoin(" ", word, id, NULL);
}

/* Reads a part's own body, or with a route the metrics that it links to. */
static void read_part(Excerpts *excerpts, const Resource *part, const char *word, const char *route)
{
    g_autofree char *subject = subject_of(part, word);
    Visit visit = {excerpts};

    excerpts->subject = subject;
    excerpts->resource = part;
    if (route)
        read_route(excerpts, part->body, route);
    else
        gauges_each(part->body, visit_excerpt, &visit);
    g_clear_pointer(&visit.identities, g_ptr_array_unref);
    excerpts->subject = NULL;
}

static void read_parts(Excerpts *excerpts, json_t *body, const char *list, const char *word,
                       const char *route)
{
    g_autoptr(GPtrArray) parts = walk_reach(excerpts->candidates->layout->walk, body, list);

    FOR_EACH (const Resource, part, parts)
        read_part(excerpts, part, word, route);
}

static void read_equipment(Excerpts *excerpts)
{
    static const struct {
        const char *list, *word;
        Figure figure;
    } circuits[] = {
        {"Outlets*", "Outlet"}, {"Branches*", "Branch"},           {"Subfeeds*", "Subfeed"},
        {"Feeders*", "Feeder"}, {"Mains*", "Mains", FIGURE_MAINS},
    };
    json_t *equipment = excerpts->unit->equipment;

    begin(excerpts, SCOPE_GENERAL, FIGURE_METRICS);
    excerpts->is_circuit = true;
    read_route(excerpts, equipment, "Metrics");
    for (size_t i = 0; i < G_N_ELEMENTS(circuits); i++) {
        begin(excerpts, SCOPE_OTHER_PART, circuits[i].figure);
        excerpts->is_circuit = true;
        read_parts(excerpts, equipment, circuits[i].list, circuits[i].word, NULL);
    }
}

static void read_supplies(Excerpts *excerpts)
{
    Walk *walk = excerpts->candidates->layout->walk;
    const Unit *unit = excerpts->unit;
    const GPtrArray *routes = profile_paths(PATHS_POWER_LINKS);
    g_autoptr(GPtrArray) supplies = walk_reach(walk, unit->body, ROUTE_SUPPLIES);
    int newer = 0, older = 0;

    begin(excerpts, SCOPE_SUPPLY, FIGURE_NONE);
    FOR_EACH (const Resource, supply, supplies) {
        newer += !field_is_absent(supply->body);
        read_part(excerpts, supply, "PSU", "Metrics");
    }
    FOR_EACH (const char, route, routes) {
        json_t *array = field_at(walk_body(walk, unit->body, route), "PowerSupplies");
        for (size_t i = 0; i < elements_count(array); i++)
            older += !field_is_absent(elements_get(array, i));
        begin(excerpts, SCOPE_SUPPLY, FIGURE_NONE);
        read_route(excerpts, unit->body, route);
    }
    excerpts->candidates->supplies[unit->index] = MAX(newer, older);
}

static void read_processors(Excerpts *excerpts)
{
    Walk *walk = excerpts->candidates->layout->walk;
    g_autoptr(GPtrArray) processors = walk_reach(walk, excerpts->unit->body, "Processors*");

    begin(excerpts, SCOPE_CPU, FIGURE_NONE);
    FOR_EACH (const Resource, processor, processors) {
        const char *kind = part_accelerator_kind(processor->body);
        g_autofree char *word = g_ascii_strup(kind ? kind : "cpu", -1);
        excerpts->scope = kind ? SCOPE_GPU : SCOPE_CPU;
        read_part(excerpts, processor, word, "EnvironmentMetrics");
    }
}

/* A chassis that lists Sensors has its temperatures there, which saves a request. */
static bool needs_thermal_metrics(const Excerpts *excerpts, const Unit *unit)
{
    return !excerpts->by_holder[unit->index].scopes[SENSOR_TEMPERATURE];
}

static void read_unit(Excerpts *excerpts)
{
    json_t *body = excerpts->unit->body;

    read_equipment(excerpts);
    begin(excerpts, SCOPE_GENERAL, FIGURE_NONE);
    read_parts(excerpts, body, ROUTE_FANS, "Fan", NULL);
    begin(excerpts, SCOPE_GENERAL, FIGURE_NONE);
    if (needs_thermal_metrics(excerpts, excerpts->unit))
        read_route(excerpts, body, "ThermalSubsystem ThermalMetrics");
    begin(excerpts, SCOPE_GENERAL, FIGURE_METRICS);
    read_route(excerpts, body, "EnvironmentMetrics");
    read_supplies(excerpts);
}

void candidates_add_excerpts(Candidates *candidates)
{
    const Layout *layout = candidates->layout;
    g_autofree Coverage *by_holder = g_new0(Coverage, layout->units->len);
    g_autofree Coverage *by_owner = g_new0(Coverage, layout->units->len);
    Excerpts excerpts = {candidates, by_holder, by_owner};

    update_coverage(&excerpts);
    FOR_EACH (const Unit, unit, layout->units)
        if (needs_thermal_metrics(&excerpts, unit))
            walk_prefetch(layout->walk, unit->body, "ThermalSubsystem ThermalMetrics");
    FOR_EACH (const Unit, unit, layout->units) {
        excerpts.unit = unit;
        read_unit(&excerpts);
    }
    FOR_EACH (const Unit, unit, layout->units) {
        excerpts.unit = unit;
        read_processors(&excerpts);
    }
}
