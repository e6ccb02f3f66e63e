/* Picks the sensors that stand for a whole asset: its draw and its inlet. */
#include "backends/redfish/map/candidate.h"
#include "backends/redfish/map/field.h"
#include "backends/redfish/map/profile.h"
#include "src/base/collections.h"

typedef enum {
    REACH_NONE, /* the holder is only part of the owner, or more than it */
    REACH_LOOSE,
    REACH_HOME,
    REACH_SELF,
} Reach;

static bool spans_blades(const Unit *node)
{
    GHashTableIter iterator;
    void *chassis;
    int blades = 0;

    g_hash_table_iter_init(&iterator, node->listed);
    while (g_hash_table_iter_next(&iterator, &chassis, NULL))
        blades += unit_is_blade(chassis);
    return blades > 1;
}

/* How well a figure for all of the holder stands for all of the owner. */
static Reach reach_of(const Layout *layout, const Candidate *candidate)
{
    const Unit *holder = candidate->holder;
    const Unit *owner = candidate->owner;
    const Unit *home = owner->parent;

    /* A DPU's card is metered with the server that it is plugged into. */
    if (field_is(owner->body, "SystemType", "DPU") && !layout->only_node && home && home->parent)
        return REACH_NONE;
    if (holder == owner)
        return REACH_SELF;
    if (holder->owner != owner) /* related to one node of a shared chassis */
        return candidate->figure >= FIGURE_BY_NAME ? REACH_LOOSE : REACH_NONE;
    if (unit_is_blade(holder) && spans_blades(owner))
        return REACH_NONE;
    if (holder == home && !field_is(home->body, "ChassisType", "Component"))
        return REACH_HOME;
    if (holder->host)
        return REACH_NONE;
    /* The enclosure of a blade feeds other blades, which other controllers answer for. */
    if (home && unit_is_inside(home, holder))
        return unit_is_blade(home) ? REACH_NONE : REACH_LOOSE;
    if (!unit_is_piece(holder))
        return REACH_LOOSE;
    bool is_main_board = candidate->figure == FIGURE_CONTROL &&
                         g_hash_table_contains(owner->listed, holder) &&
                         !field_is(holder->body, "ChassisType", "StorageEnclosure");
    return is_main_board || (holder == home && candidate->figure == FIGURE_BY_NAME) ? REACH_LOOSE
                                                                                    : REACH_NONE;
}

static bool is_summed(Figure figure)
{
    return figure <= FIGURE_MAINS;
}

static bool is_better_draw(const Layout *layout, const Candidate *a, const Candidate *b)
{
    /* A meter that the device never fills in must not hide one that works. */
    if (a->holder == b->holder && (a->value > 0) != (b->value > 0))
        return a->value > 0;
    if (is_summed(a->figure) != is_summed(b->figure))
        return is_summed(b->figure);
    if (reach_of(layout, a) != reach_of(layout, b))
        return reach_of(layout, a) > reach_of(layout, b);
    if (a->figure != b->figure)
        return a->figure > b->figure;
    return a->figure != FIGURE_CONTROL && a->value > b->value;
}

static bool is_in_draw(const Candidate *candidate, const Candidate *best)
{
    if (!best || !candidate->sensor)
        return false;
    return candidate == best || (is_summed(best->figure) && candidate->holder == best->holder &&
                                 candidate->figure == best->figure);
}

static void assign_draw(const Candidates *candidates)
{
    const Layout *layout = candidates->layout;
    g_autofree const Candidate **best = g_new0(const Candidate *, layout->units->len);
    g_autofree int *terms = g_new0(int, layout->units->len);

    FOR_EACH (const Candidate, candidate, candidates->all) {
        const Candidate **so_far = &best[candidate->owner->index];
        if (candidate->sensor && candidate->figure && reach_of(layout, candidate) &&
            (!*so_far || is_better_draw(layout, candidate, *so_far)))
            *so_far = candidate;
    }
    FOR_EACH (const Candidate, candidate, candidates->all)
        terms[candidate->owner->index] += is_in_draw(candidate, best[candidate->owner->index]);
    FOR_EACH (const Candidate, candidate, candidates->all) {
        guint owner = candidate->owner->index;
        bool misses_a_supply = candidate->figure <= FIGURE_SUPPLY_INPUT &&
                               terms[owner] < candidates->supplies[candidate->holder->index];
        if (is_in_draw(candidate, best[owner]) && !misses_a_supply)
            candidate->sensor->role = ROLE_DRAW;
    }
}

/* 0 for a temperature that is not of the air coming in. */
static int inlet_score(const Candidate *candidate)
{
    json_t *item = candidate->gauge.item;
    bool by_context = field_is(item, "PhysicalContext", "Intake");
    bool by_name = profile_matches(NAMES_INLET, candidate->name);

    if (candidate->scope != SCOPE_GENERAL || candidate->holder->host || !(by_context || by_name) ||
        field_is_any(item, "PhysicalContext", WORDS("LiquidInlet", "LiquidOutlet")))
        return 0;
    return 8 * !isnan(candidate->value) + 4 * by_context + 2 * !unit_is_piece(candidate->holder) +
           by_name;
}

static void assign_temperatures(const Candidates *candidates)
{
    g_autofree const Candidate **inlet = g_new0(const Candidate *, candidates->layout->units->len);

    FOR_EACH (const Candidate, candidate, candidates->all) {
        if (!candidate->sensor || candidate->sensor->kind != SENSOR_TEMPERATURE)
            continue;
        const Candidate **so_far = &inlet[candidate->owner->index];
        if (profile_matches(NAMES_HEADROOM, candidate->name))
            candidate->sensor->role = ROLE_HEADROOM;
        else if (inlet_score(candidate) > (*so_far ? inlet_score(*so_far) : 0))
            *so_far = candidate;
    }
    for (guint i = 0; i < candidates->layout->units->len; i++)
        if (inlet[i])
            inlet[i]->sensor->role = ROLE_INLET;
}

void candidates_assign_roles(Candidates *candidates)
{
    assign_draw(candidates);
    assign_temperatures(candidates);
}
