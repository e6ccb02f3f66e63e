#include "backends/redfish/map/candidate.h"
#include "backends/redfish/map/field.h"
#include "backends/redfish/map/map.h"
#include "backends/redfish/map/parts.h"
#include "backends/redfish/map/status.h"
#include "src/base/collections.h"
#include "src/base/error.h"

/* An empty survey would mark all that is stored as missing, so it has to be believable. */
static bool check_found(const Layout *layout, const Survey *survey, GError **error)
{
    if (survey->assets->len > 0)
        return true;
    if (survey->problems->len > 0) {
        const SurveyProblem *problem = survey->problems->pdata[0];
        g_propagate_error(error, g_error_copy(problem->error));
        return false;
    }
    if (field_at(layout->root, "Systems") || field_at(layout->root, "Chassis"))
        return true;
    return error_set(error, ERR_BMC_BAD_REPLY,
                     "the service root links to no systems, chassis or power equipment");
}

static bool uses_expand(const Survey *survey)
{
    FOR_EACH (const Sensor, sensor, survey->sensors)
        if (sensor->bulk_uri)
            return true;
    return false;
}

Survey *redfish_discover(RedfishClient *client, Cancel *cancel, GError **error)
{
    g_autoptr(Walk) walk = walk_new(client, cancel);
    const Resource *root = walk_get(walk, REDFISH_ROOT);

    if (root->error) {
        g_propagate_error(error, g_error_copy(root->error));
        return NULL;
    }
    if (redfish_options(client)->expand)
        walk_use_expand(walk, root->body);

    g_autoptr(Layout) layout = layout_read(walk, root->body);
    layout_nest(layout);
    FOR_EACH (const Unit, unit, layout->units)
        status_prefetch_controls(walk, unit->body);
    sensors_prefetch(layout);
    parts_prefetch(layout);
    walk_wait(walk);

    g_autoptr(Survey) survey = survey_new();
    survey->incomplete = layout->incomplete;
    layout_add_assets(layout, survey);
    parts_collect(layout, survey);
    sensors_collect(layout, survey);
    walk_report(walk, survey);
    if (!walk_check(walk, error) || !check_found(layout, survey, error))
        return NULL;
    /* It has just worked, perhaps with new firmware or a new licence. */
    if (uses_expand(survey) && redfish_hint(client, HINT_NO_EXPAND))
        redfish_set_hint(client, HINT_NO_EXPAND, false);
    return g_steal_pointer(&survey);
}
