#include "src/model/sensor.h"

static const char *const kind_names[] = {
    [SENSOR_OTHER] = "other",   [SENSOR_TEMPERATURE] = "temperature", [SENSOR_FAN] = "fan",
    [SENSOR_POWER] = "power",   [SENSOR_VOLTAGE] = "voltage",         [SENSOR_CURRENT] = "current",
    [SENSOR_ENERGY] = "energy", [SENSOR_UTILIZATION] = "utilization",
};

static const char *const role_names[] = {
    [ROLE_DRAW] = "draw",
    [ROLE_INLET] = "inlet",
    [ROLE_HEADROOM] = "headroom",
};

Sensor *sensor_new(const Asset *owner, SensorKind kind)
{
    Sensor *sensor = g_new0(Sensor, 1);

    sensor->owner = owner;
    sensor->kind = kind;
    sensor->thresholds = THRESHOLDS_NONE;
    return sensor;
}

void sensor_free(Sensor *sensor)
{
    g_free(sensor);
}

const char *sensor_kind_name(SensorKind kind)
{
    return kind_names[kind];
}

SensorKind sensor_kind_from_name(const char *name)
{
    return enum_from_name(kind_names, G_N_ELEMENTS(kind_names), name);
}

const char *sensor_role_name(SensorRole role)
{
    return role_names[role];
}

SensorRole sensor_role_from_name(const char *name)
{
    return enum_from_name(role_names, G_N_ELEMENTS(role_names), name);
}

Health thresholds_judge(const Thresholds *thresholds, double value)
{
    if (value > thresholds->crit_high || value < thresholds->crit_low)
        return HEALTH_CRITICAL;
    if (value > thresholds->warn_high || value < thresholds->warn_low)
        return HEALTH_WARNING;
    return isnan(thresholds_margin(thresholds, value)) ? HEALTH_UNKNOWN : HEALTH_OK;
}

double thresholds_margin(const Thresholds *thresholds, double value)
{
    double high = fmin(thresholds->warn_high, thresholds->crit_high);
    double low = fmax(thresholds->warn_low, thresholds->crit_low);

    return fmin((high - value) / (high == 0 ? 1 : fabs(high)),
                (value - low) / (low == 0 ? 1 : fabs(low)));
}
