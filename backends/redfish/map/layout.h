/* The systems and chassis of one service: which are nodes, what holds what, and who gets the
 * sensors and components that are found under each. */
#pragma once

#include "backends/redfish/map/walk.h"

/* A system, a chassis, or a piece of power equipment that has no chassis. */
typedef struct Unit Unit;
struct Unit {
    const Resource *resource;
    json_t *body;      /* NULL when it did not answer */
    json_t *equipment; /* the PowerDistribution resource that describes it, or NULL */
    guint index;       /* in Layout.units */
    bool is_system;
    Unit *host;   /* for an accelerator board and its chassis: the node that it is part of */
    Unit *parent; /* the chassis that holds it */
    Unit *owner;  /* itself, or the node that gets what is found under it */
    Asset *asset; /* NULL for an accelerator board */

    GHashTable *listed; /* the chassis linked with a system, in either direction; a set of Unit */
    guint nodes_held;   /* by a chassis, at any depth */
    Unit *last_node_held;
};

typedef struct {
    Walk *walk;
    json_t *root;
    GPtrArray *units; /* systems first */
    GHashTable *by_key;
    Unit *only_node; /* NULL when there are none or several */
    bool incomplete; /* a list of systems or chassis went unread */
} Layout;

/* Fetches the systems and chassis. */
Layout *layout_read(Walk *walk, json_t *root);
void layout_free(Layout *layout);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Layout, layout_free)

/* Sets each unit's parent and owner. */
void layout_nest(Layout *layout);
/* Gives the units their assets, which the survey owns. */
void layout_add_assets(Layout *layout, Survey *survey);

/* The unit that a link points at, or NULL. */
Unit *layout_unit(const Layout *layout, json_t *link);
/* The innermost unit whose URI is the link's or lies above it, or NULL. */
Unit *layout_unit_above(const Layout *layout, const char *link);

bool unit_is_node(const Unit *unit);
/* A chassis that is a piece of a machine (a card, a chip, a backplane) and not a housing. */
bool unit_is_piece(const Unit *unit);
bool unit_is_blade(const Unit *unit);
bool unit_is_inside(const Unit *unit, const Unit *chassis);
int unit_depth(const Unit *unit);
