/* Sensors on their way into a survey. Every reading in the tree is first a candidate; then repeats
 * are dropped, and those that remain get their roles and names. */
#pragma once

#include "backends/redfish/map/gauge.h"
#include "backends/redfish/map/layout.h"

/* The part of a machine that a sensor is about. */
typedef enum {
    SCOPE_GENERAL,
    SCOPE_SUPPLY,
    SCOPE_CPU,
    SCOPE_GPU,
    SCOPE_OTHER_PART,
} Scope;

/* The claim of a power sensor to stand for all of the unit that holds it; later is better. */
typedef enum {
    FIGURE_NONE,
    FIGURE_SUPPLY_SENSOR, /* these three are summed over the supplies or feeds */
    FIGURE_SUPPLY_INPUT,
    FIGURE_MAINS,
    FIGURE_BY_CONTEXT,
    FIGURE_BY_NAME,
    FIGURE_METRICS,
    FIGURE_CONTROL,
} Figure;

typedef struct {
    Sensor *sensor; /* NULL once dropped */
    Gauge gauge;
    const Unit *holder; /* under which it was found */
    const Unit *owner;
    char *name;  /* as the device gives it */
    char *alias; /* after the outlet or supply that refers to it, or NULL */
    double value;
    Scope scope;
    Figure figure;
} Candidate;

typedef struct {
    const Layout *layout;
    GPtrArray *all;
    GHashTable *by_source; /* by the key of a Sensor resource, be it there or only referred to */
    GHashTable *places;    /* the uri and locator of each */
    int *supplies;         /* for each unit, how many it has fitted */
} Candidates;

void sensors_prefetch(const Layout *layout);
void sensors_collect(const Layout *layout, Survey *survey);

/* Takes the name. NULL when that place is a candidate already. */
Candidate *candidates_add(Candidates *candidates, const Unit *holder, const Resource *resource,
                          const Gauge *gauge, const char *identity, char *name);
void candidate_drop(Candidate *candidate);
/* A second key in by_source, because one sensor may go by URIs in several of an owner's chassis. */
char *candidates_leaf_key(const Unit *holder, const char *key);

/* The steps, in order. */
void candidates_add_processor_temperatures(Candidates *candidates);
void candidates_add_excerpts(Candidates *candidates);
void candidates_drop_twins(Candidates *candidates);
void candidates_add_states(Candidates *candidates);
void candidates_assign_roles(Candidates *candidates);
void candidates_assign_names(Candidates *candidates);
