#include "backends/redfish/map/status.h"

#include <stdlib.h>

#include "backends/redfish/map/field.h"
#include "backends/redfish/map/link.h"
#include "backends/redfish/map/profile.h"
#include "src/base/collections.h"

#define ACTION_INFO "@Redfish.ActionInfo"

static PowerState power_of(json_t *body)
{
    static const struct {
        const char *word;
        PowerState state;
    } states[] = {
        {"On", POWER_ON},
        {"Off", POWER_OFF},
        {"PoweringOn", POWER_POWERING_ON},
        {"PoweringOff", POWER_POWERING_OFF},
        {"Paused", POWER_ON},
    };
    const char *word = json_string_value(profile_field(body, PATHS_POWER_STATE));

    for (size_t i = 0; word && i < G_N_ELEMENTS(states); i++)
        if (g_ascii_strcasecmp(word, states[i].word) == 0)
            return states[i].state;
    return POWER_UNKNOWN;
}

static guint32 boot_mark_of(json_t *body)
{
    const GPtrArray *paths = profile_paths(PATHS_BOOT_MARKS);
    guint32 mark = 0;

    FOR_EACH (const char, path, paths) {
        const char *word = field_word(body, path);
        bool is_unset_date =
            g_str_has_prefix(word, "0000-") || g_str_has_prefix(word, "1970-01-01T00:00:00");
        if (*word && !is_unset_date)
            mark = MAX(mark * 16777619U + g_str_hash(word), 1);
    }
    return mark;
}

/* Coarse, since makers take the early steps in different orders. */
static int boot_stage_of(json_t *body)
{
    const char *const *stages[] = {
        WORDS("PrimaryProcessorInitializationStarted", "BusInitializationStarted",
              "MemoryInitializationStarted", "SecondaryProcessorInitializationStarted",
              "PCIResourceConfigStarted", "Reset", "InPost"),
        WORDS("SystemHardwareInitializationComplete", "SetupEntered", "InPostDiscoveryComplete"),
        WORDS("OSBootStarted", "FinishedPost"),
        WORDS("OSRunning"),
    };

    FOR_EACH (const char, path, profile_paths(PATHS_BOOT_STAGES))
        for (size_t i = 0; i < G_N_ELEMENTS(stages); i++)
            if (field_is_any(body, path, stages[i]))
                return (int)i + 1;
    return 0;
}

static Light light_of(json_t *body)
{
    json_t *active = field_at(body, "LocationIndicatorActive");

    if (json_is_boolean(active))
        return json_is_true(active) ? LIGHT_ON : LIGHT_OFF;
    if (field_is_any(body, "IndicatorLED", WORDS("Lit", "Blinking")))
        return LIGHT_ON;
    return field_is(body, "IndicatorLED", "Off") ? LIGHT_OFF : LIGHT_UNKNOWN;
}

AssetState status_of(json_t *body)
{
    Health own = field_health(body, "Status/Health");
    Health rollup = field_health(body, "Status/HealthRollup");

    if (field_is_absent(body))
        own = rollup = HEALTH_UNKNOWN;
    return (AssetState){power_of(body), MAX(own, rollup), boot_mark_of(body), boot_stage_of(body),
                        light_of(body)};
}

json_t *status_reset_action(json_t *body)
{
    json_t *action = field_at(body, "Actions/#ComputerSystem.Reset");

    return action ? action : field_at(body, "Actions/#Chassis.Reset");
}

static json_t *inline_types(json_t *action)
{
    json_t *types = field_at(action, "ResetType@Redfish.AllowableValues");

    return json_array_size(types) > 0 ? types : NULL;
}

void status_prefetch_controls(Walk *walk, json_t *body)
{
    json_t *action = status_reset_action(body);

    if (!inline_types(action))
        walk_prefetch(walk, action, ACTION_INFO);
}

/* NULL when the device lists none. */
static json_t *offered_types(Walk *walk, json_t *action)
{
    if (inline_types(action))
        return inline_types(action);
    json_t *parameters = field_at(walk_body(walk, action, ACTION_INFO), "Parameters");
    for (size_t i = 0; i < elements_count(parameters); i++) {
        json_t *parameter = elements_get(parameters, i);
        json_t *types = field_at(parameter, "AllowableValues");
        if (field_is(parameter, "Name", "ResetType") && json_array_size(types) > 0)
            return types;
    }
    return NULL;
}

static bool offers(json_t *types, const char *name)
{
    for (size_t i = 0; i < json_array_size(types); i++)
        if (g_strcmp0(json_string_value(json_array_get(types, i)), name) == 0)
            return true;
    return false;
}

static const char *choose_type(json_t *offered, PowerAction action)
{
    const GPtrArray *known = profile_reset_types(action);

    FOR_EACH (const ResetType, type, known)
        if (!offered ||
            (offers(offered, type->name) && (!type->beside || offers(offered, type->beside))))
            return type->name;
    return NULL;
}

char *status_controls(Walk *walk, json_t *body)
{
    json_t *action = status_reset_action(body);
    const char *target = link_of(field_at(action, "target"));

    if (!target)
        return NULL;
    json_t *offered = offered_types(walk, action);
    g_autoptr(json_t) controls = json_pack("{s:{s:s}}", "reset", "target", target);
    json_t *reset = json_object_get(controls, "reset");
    for (PowerAction each = 0; each < POWER_ACTION_COUNT; each++) {
        const char *type = choose_type(offered, each);
        if (type)
            json_object_set_new(reset, power_action_name(each), json_string(type));
    }
    if (json_object_size(reset) <= 1)
        return NULL;
    char *text = json_dumps(controls, JSON_COMPACT);
    char *copy = g_strdup(text);
    free(text);
    return copy;
}
