/* Temperatures that a maker keeps in a Thermal resource under each processor. */
#include "backends/redfish/map/candidate.h"
#include "backends/redfish/map/field.h"
#include "backends/redfish/map/link.h"
#include "backends/redfish/map/part.h"
#include "backends/redfish/map/profile.h"
#include "src/base/collections.h"

typedef struct {
    Candidates *candidates;
    guint listed_before; /* candidates that came from elsewhere */
    const Unit *unit;
    const Resource *processor, *thermal;
    GPtrArray *identities;
} Visit;

static bool is_measured_elsewhere(const Visit *visit, Scope scope)
{
    for (guint i = 0; i < visit->listed_before; i++) {
        const Candidate *other = visit->candidates->all->pdata[i];
        if (other->owner == visit->unit->owner && other->scope == scope &&
            other->sensor->kind == SENSOR_TEMPERATURE && !isnan(other->value))
            return true;
    }
    return false;
}

static void visit_temperature(const Gauge *gauge, void *data)
{
    const Visit *visit = data;

    if (gauge->field->shape != SHAPE_ELEMENT || gauge->field->kind != SENSOR_TEMPERATURE)
        return;
    Scope scope = part_accelerator_kind(visit->processor->body) ? SCOPE_GPU : SCOPE_CPU;
    Quantity quantity = gauge_quantity(gauge);
    g_autofree char *name = gauge_item_name(gauge->item);
    /* The list is the same for every card, with null for what this one cannot measure. */
    if (!name || isnan(gauge_read(gauge, &quantity).value) ||
        (profile_matches(NAMES_DIE, name) && is_measured_elsewhere(visit, scope)))
        return;
    Candidate *candidate =
        candidates_add(visit->candidates, visit->unit, visit->thermal, gauge,
                       visit->identities->pdata[gauge->index], g_steal_pointer(&name));
    if (!candidate)
        return;
    g_autofree char *alias =
        g_strjoin(" ", link_leaf(visit->processor->key), candidate->name, NULL);
    candidate->alias = label_clean(alias);
    candidate->scope = scope;
}

static void read_processor(Visit *visit, const char *route)
{
    g_autoptr(GPtrArray) thermals =
        walk_reach(visit->candidates->layout->walk, visit->processor->body, route);

    FOR_EACH (const Resource, thermal, thermals) {
        g_autoptr(GPtrArray) identities =
            gauge_element_identities(field_at(thermal->body, "Temperatures"));
        visit->thermal = thermal;
        visit->identities = identities;
        gauges_each(thermal->body, visit_temperature, visit);
    }
}

void candidates_add_processor_temperatures(Candidates *candidates)
{
    const Layout *layout = candidates->layout;
    const GPtrArray *routes = profile_paths(PATHS_PROCESSOR_THERMAL_LINKS);
    guint listed_before = candidates->all->len;

    FOR_EACH (const Unit, unit, layout->units) {
        g_autoptr(GPtrArray) processors = walk_reach(layout->walk, unit->body, "Processors*");
        FOR_EACH (const char, route, routes) {
            FOR_EACH (const Resource, processor, processors)
                walk_prefetch(layout->walk, processor->body, route);
            FOR_EACH (const Resource, processor, processors)
                read_processor(&(Visit){candidates, listed_before, unit, processor}, route);
        }
    }
}
