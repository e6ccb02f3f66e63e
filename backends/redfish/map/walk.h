/* A walk fetches each resource of one service once, several at a time, for one blocking caller.
 *
 * A route says how to get from a body to other resources: steps parted by spaces, each the path of
 * a link. A step that ends in '*' leads to all members of a collection, or of an array of links:
 * "PowerSubsystem PowerSupplies* Metrics". Paging and $expand happen below this interface. */
#pragma once

#include "backends/redfish/client.h"

/* Set once a service has failed at an $expand that it had managed before. */
#define HINT_NO_EXPAND "no-expand"

typedef struct {
    char *key;
    char *link;            /* as the device spelled it, without a fragment */
    json_t *body;          /* NULL when it failed */
    GError *error;         /* NULL when it did not */
    const char *bulk_link; /* the $expand request that brought it, or NULL */
    bool harmless;         /* its failure is not worth reporting */
} Resource;

typedef struct Walk Walk;

Walk *walk_new(RedfishClient *client, Cancel *cancel);
void walk_free(Walk *walk);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Walk, walk_free)

/* From now on asks for collections expanded, as far as the service root says it can. */
void walk_use_expand(Walk *walk, json_t *root);

/* Asks for a resource without waiting; it is filled in by the next call that waits. */
const Resource *walk_want(Walk *walk, const char *link);
/* Likewise for all along a route, which must outlive the walk. Only saves time. */
void walk_prefetch(Walk *walk, json_t *body, const char *route);
void walk_wait(Walk *walk);

/* These wait. The walk owns the resources; a list has each once, failed ones included. */
const Resource *walk_get(Walk *walk, const char *link);
GPtrArray *walk_reach(Walk *walk, json_t *body, const char *route);
/* The body at the end of a route, or NULL. */
json_t *walk_body(Walk *walk, json_t *body, const char *route);

/* False once the host has failed or the work was cancelled; from then on nothing is asked. */
bool walk_check(const Walk *walk, GError **error);
/* Whether a limit on pages, members or resources was hit. */
bool walk_was_cut(const Walk *walk);
void walk_report(const Walk *walk, Survey *survey);
