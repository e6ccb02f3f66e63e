#include "src/model/state.h"

static const char *const power_names[] = {
    [POWER_OFF] = "off",
    [POWER_ON] = "on",
    [POWER_POWERING_OFF] = "powering-off",
    [POWER_POWERING_ON] = "powering-on",
};

static const char *const health_names[] = {
    [HEALTH_OK] = "ok",
    [HEALTH_WARNING] = "warning",
    [HEALTH_CRITICAL] = "critical",
};

int enum_from_name(const char *const *names, int count, const char *name)
{
    for (int i = 0; name && i < count; i++)
        if (g_strcmp0(names[i], name) == 0)
            return i;
    return 0;
}

const char *power_state_name(PowerState power)
{
    return power_names[power];
}

PowerState power_state_from_name(const char *name)
{
    return enum_from_name(power_names, G_N_ELEMENTS(power_names), name);
}

const char *health_name(Health health)
{
    return health_names[health];
}

Health health_from_name(const char *name)
{
    return enum_from_name(health_names, G_N_ELEMENTS(health_names), name);
}

const char *light_name(Light light)
{
    return light == LIGHT_ON ? "on" : light == LIGHT_OFF ? "off" : NULL;
}
