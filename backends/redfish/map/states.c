/* Sensors that have a health and no value: leak detectors, and parts whose trouble no reading
 * shows. A machine may have dozens of chassis, so a part that would cost a request of its own is
 * polled only when discovery finds it ailing. */
#include <string.h>

#include "backends/redfish/map/candidate.h"
#include "backends/redfish/map/field.h"
#include "backends/redfish/map/link.h"
#include "backends/redfish/map/parts.h"
#include "backends/redfish/map/profile.h"
#include "backends/redfish/map/status.h"
#include "src/base/collections.h"

#define MOST_AILING_PARTS 8 /* of one owner */

/* One pass over the parts, for those of one health. */
typedef struct {
    Candidates *candidates;
    Health health;
    int *taken; /* for each owner */
} Triage;

typedef struct {
    Candidates *candidates;
    GHashTable *carried; /* the items whose health shows on a reading */
    const Unit *unit;
    const Resource *resource;
    json_t *array;
    GPtrArray *identities;
} Visit;

/* "Manager HMC health", but not "Fan Fan1 health". */
static char *name_with(const char *prefix, const char *name, const char *suffix)
{
    g_autofree char *lower = g_ascii_strdown(name, -1);
    g_autofree char *lower_prefix = g_ascii_strdown(prefix, -1);
    g_autofree char *joined = g_strjoin(" ", strstr(lower, lower_prefix) ? "" : prefix, name,
                                        strstr(lower, suffix) ? "" : suffix, NULL);

    return label_clean(joined);
}

static void add_leak_detectors(Candidates *candidates, const Unit *unit)
{
    const GPtrArray *routes = profile_paths(PATHS_LEAK_DETECTORS);
    bool found = false;

    /* A service that has moved them may still show them in the old place. */
    for (guint i = 0; !found && i < routes->len; i++) {
        g_autoptr(GPtrArray) detectors =
            walk_reach(candidates->layout->walk, unit->body, routes->pdata[i]);
        FOR_EACH (const Resource, detector, detectors) {
            if (!detector->body)
                continue;
            Gauge gauge = gauge_of_state(detector->body);
            char *name = gauge_item_name(detector->body);
            Candidate *candidate = candidates_add(candidates, unit, detector, &gauge, NULL,
                                                  name ? name : g_strdup("Leak detector"));
            if (candidate)
                candidate->scope = SCOPE_OTHER_PART;
            found = true;
        }
    }
}

static char *element_name(const Gauge *gauge)
{
    if (g_str_equal(gauge->field->key, "PowerSupplies"))
        return g_strdup_printf("PSU %zu health", gauge->index + 1);
    g_autofree char *own = gauge_item_name(gauge->item);
    const char *subject = field_at(gauge->body, "Fans") ? "Fan" : "PSU";
    return name_with("", own ? own : subject, "redundancy");
}

static void visit_element(const Gauge *gauge, void *data)
{
    Visit *visit = data;

    if (gauge->field->shape != SHAPE_ELEMENT_STATE ||
        g_hash_table_contains(visit->carried, gauge->item))
        return;
    if (visit->array != gauge->array) {
        g_clear_pointer(&visit->identities, g_ptr_array_unref);
        visit->identities = gauge_element_identities(gauge->array);
        visit->array = gauge->array;
    }
    candidates_add(visit->candidates, visit->unit, visit->resource, gauge,
                   visit->identities->pdata[gauge->index], element_name(gauge));
}

/* The supplies and redundancy groups of each resource that is polled for its readings. */
static void add_elements(Candidates *candidates)
{
    g_autoptr(GHashTable) carried = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) visited = g_hash_table_new(NULL, NULL);
    guint count = candidates->all->len;

    FOR_EACH (const Candidate, candidate, candidates->all)
        if (candidate->sensor && candidate->sensor->kind == SENSOR_POWER)
            g_hash_table_add(carried, candidate->gauge.item);
    for (guint i = 0; i < count; i++) {
        const Candidate *reading = candidates->all->pdata[i];
        if (!reading->sensor || !reading->gauge.array ||
            !g_hash_table_add(visited, reading->gauge.body))
            continue;
        Visit visit = {candidates, carried, reading->holder,
                       walk_get(candidates->layout->walk, reading->sensor->uri)};
        gauges_each(reading->gauge.body, visit_element, &visit);
        g_clear_pointer(&visit.identities, g_ptr_array_unref);
    }
}

static void add_part(Candidates *candidates, const Unit *unit, const Resource *part,
                     const char *word)
{
    Gauge gauge = gauge_of_state(part->body);
    g_autofree char *id = field_label(part->body, "Id");
    Candidate *candidate =
        candidates_add(candidates, unit, part, &gauge, NULL,
                       name_with(word, id ? id : link_leaf(part->key), "health"));

    /* Expanding every chassis is too much to ask for the sake of one. */
    if (candidate)
        candidate->sensor->bulk_uri = NULL;
}

static bool raises_alarm(const Triage *triage, const Candidate *candidate)
{
    Quantity quantity = gauge_quantity(&candidate->gauge);

    return gauge_read(&candidate->gauge, &quantity).health >= triage->health;
}

/* Whether a reading in the part's own resource, or in one below it, raises the same alarm. */
static bool shows_already(const Triage *triage, const Resource *part)
{
    size_t length = strlen(part->key);

    FOR_EACH (const Candidate, candidate, triage->candidates->all) {
        const char *uri = candidate->sensor ? candidate->sensor->uri : "";
        if (strncmp(uri, part->key, length) == 0 && (!uri[length] || uri[length] == '/') &&
            raises_alarm(triage, candidate))
            return true;
    }
    return false;
}

/* The older model lists the same supplies and fans, in an array. */
static bool shows_in_array(const Triage *triage, const Unit *unit, const char *array_name)
{
    FOR_EACH (const Candidate, candidate, triage->candidates->all)
        if (candidate->sensor && candidate->holder == unit &&
            g_str_equal(candidate->gauge.field->key, array_name) && raises_alarm(triage, candidate))
            return true;
    return false;
}

static void add_if_ailing(Triage *triage, const Unit *unit, const Resource *part, const char *word)
{
    int *taken = &triage->taken[unit->owner->index];

    if (*taken >= MOST_AILING_PARTS || status_of(part->body).health != triage->health ||
        shows_already(triage, part))
        return;
    add_part(triage->candidates, unit, part, word);
    ++*taken;
}

static void add_ailing_members(Triage *triage, const Unit *unit, const char *route,
                               const char *array_name, const char *word)
{
    g_autoptr(GPtrArray) parts = walk_reach(triage->candidates->layout->walk, unit->body, route);

    if (parts->len == 0 || shows_in_array(triage, unit, array_name))
        return;
    FOR_EACH (const Resource, part, parts)
        add_if_ailing(triage, unit, part, word);
}

static void add_ailing_parts(Triage *triage)
{
    const Layout *layout = triage->candidates->layout;
    g_autoptr(GPtrArray) managers = walk_reach(layout->walk, layout->root, "Managers*");

    FOR_EACH (const Unit, unit, layout->units) {
        add_ailing_members(triage, unit, ROUTE_SUPPLIES, "PowerSupplies", "PSU");
        add_ailing_members(triage, unit, ROUTE_FANS, "Fans", "Fan");
    }
    /* A chassis that is no worse than its node mostly repeats the node's own rollup. */
    FOR_EACH (const Unit, unit, layout->units)
        if (!unit->is_system && status_of(unit->owner->body).health < triage->health)
            add_if_ailing(triage, unit, unit->resource, "Chassis");
    FOR_EACH (const Resource, manager, managers)
        add_if_ailing(triage, parts_manager_home(layout, manager->body), manager, "Manager");
}

void candidates_add_states(Candidates *candidates)
{
    const Layout *layout = candidates->layout;

    if (layout->units->len == 0)
        return;
    add_elements(candidates);
    FOR_EACH (const Unit, unit, layout->units) {
        add_leak_detectors(candidates, unit);
        /* An accelerator board rolls up its own parts, which its host's rollup leaves out. */
        if (unit->is_system && unit->host && field_at(unit->body, "Status"))
            add_part(candidates, unit, unit->resource, "");
    }
    g_autofree int *taken = g_new0(int, layout->units->len);
    add_ailing_parts(&(Triage){candidates, HEALTH_CRITICAL, taken});
    add_ailing_parts(&(Triage){candidates, HEALTH_WARNING, taken});
}
