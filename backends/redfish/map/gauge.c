#include "backends/redfish/map/gauge.h"

#include <string.h>

#include "backends/redfish/map/field.h"
#include "backends/redfish/map/link.h"

#define MOST_ELEMENTS 1024
#define STATE_LOCATOR "Status"

#define EXCERPT(key, kind, unit, noun)                                                             \
    {                                                                                              \
        SHAPE_EXCERPT, key, {"Reading"}, kind, unit, noun                                          \
    }
#define NAMED(key, kind, unit, noun)                                                               \
    {                                                                                              \
        SHAPE_NAMED_EXCERPTS, key, {"Reading"}, kind, unit, noun                                   \
    }

static const GaugeField sensor_field = {SHAPE_SENSOR, "", {"Reading"}};
static const GaugeField state_field = {SHAPE_STATE, "", {"Status"}};

/* clang-format off */
static const GaugeField fields[] = {
    {SHAPE_ELEMENT, "Temperatures", {"ReadingCelsius", "CurrentReading"}, SENSOR_TEMPERATURE, "Cel", "temperature"},
    {SHAPE_ELEMENT, "Fans", {"Reading", "CurrentReading", "ReadingRPM"}, SENSOR_FAN, "RPM", "fan"},
    {SHAPE_ELEMENT, "Voltages", {"ReadingVolts"}, SENSOR_VOLTAGE, "V", "voltage"},
    {SHAPE_ELEMENT, "PowerControl", {"PowerConsumedWatts"}, SENSOR_POWER, "W", "power"},
    {SHAPE_SUPPLY, "PowerSupplies", {"PowerInputWatts"}, SENSOR_POWER, "W", "input power"},
    {SHAPE_SUPPLY, "PowerSupplies", {"PowerOutputWatts", "LastPowerOutputWatts"}, SENSOR_POWER, "W", "output power"},
    {SHAPE_SUPPLY, "PowerSupplies", {"LineInputVoltage"}, SENSOR_VOLTAGE, "V", "input voltage"},
    {SHAPE_ELEMENT_STATE, "PowerSupplies", {"Status"}},
    {SHAPE_ELEMENT_STATE, "Redundancy", {"Status"}},

    EXCERPT("TemperatureReadingsCelsius", SENSOR_TEMPERATURE, "Cel", "temperature"),
    NAMED("TemperatureSummaryCelsius", SENSOR_TEMPERATURE, "Cel", "temperature"),
    EXCERPT("TemperatureCelsius", SENSOR_TEMPERATURE, "Cel", "temperature"),
    EXCERPT("HumidityPercent", SENSOR_OTHER, "%", "humidity"),
    EXCERPT("PowerWatts", SENSOR_POWER, "W", "power"),
    EXCERPT("InputPowerWatts", SENSOR_POWER, "W", "input power"),
    EXCERPT("OutputPowerWatts", SENSOR_POWER, "W", "output power"),
    NAMED("PolyPhasePowerWatts", SENSOR_POWER, "W", "power"),
    EXCERPT("Voltage", SENSOR_VOLTAGE, "V", "voltage"),
    EXCERPT("InputVoltage", SENSOR_VOLTAGE, "V", "input voltage"),
    EXCERPT("RailVoltage", SENSOR_VOLTAGE, "V", "rail voltage"),
    NAMED("PolyPhaseVoltage", SENSOR_VOLTAGE, "V", "voltage"),
    EXCERPT("CurrentAmps", SENSOR_CURRENT, "A", "current"),
    EXCERPT("InputCurrentAmps", SENSOR_CURRENT, "A", "input current"),
    EXCERPT("RailCurrentAmps", SENSOR_CURRENT, "A", "rail current"),
    NAMED("PolyPhaseCurrentAmps", SENSOR_CURRENT, "A", "current"),
    EXCERPT("EnergyJoules", SENSOR_ENERGY, "J", "energy"),
    EXCERPT("EnergykWh", SENSOR_ENERGY, "kW.h", "energy"),
    NAMED("PolyPhaseEnergykWh", SENSOR_ENERGY, "kW.h", "energy"),
    EXCERPT("FrequencyHz", SENSOR_OTHER, "Hz", "frequency"),
    /* A fan's excerpt has a share of full speed, revolutions, or both. */
    {SHAPE_EXCERPT, "SpeedPercent", {"SpeedRPM"}, SENSOR_FAN, "RPM", "speed"},
    EXCERPT("SpeedPercent", SENSOR_FAN, "%", "speed"),
    {SHAPE_EXCERPT, "FanSpeedPercent", {"SpeedRPM"}, SENSOR_FAN, "RPM", "fan"},
    EXCERPT("FanSpeedPercent", SENSOR_FAN, "%", "fan"),
    {SHAPE_EXCERPT, "FanSpeedsPercent", {"SpeedRPM"}, SENSOR_FAN, "RPM", "fan"},
    EXCERPT("FanSpeedsPercent", SENSOR_FAN, "%", "fan"),
};
/* clang-format on */

Gauge gauge_of_sensor(json_t *body)
{
    return (Gauge){&sensor_field, body, body};
}

Gauge gauge_of_state(json_t *body)
{
    return (Gauge){&state_field, body, body};
}

void gauge_judge(const Sensor *sensor, bool owner_is_off, Reading *reading)
{
    Health by_thresholds = thresholds_judge(&sensor->thresholds, reading->value);

    reading->health = MAX(reading->health, by_thresholds);
    /* Stopped fans and dead rails are what being off looks like. A leak is not, and may be why the
     * host is off. */
    if (reading->health > HEALTH_OK && owner_is_off &&
        g_strcmp0(sensor->locator, STATE_LOCATOR) != 0)
        reading->health = HEALTH_UNKNOWN;
}

void gauges_each(json_t *body, void (*visit)(const Gauge *gauge, void *data), void *data)
{
    for (const GaugeField *field = fields; field < fields + G_N_ELEMENTS(fields); field++) {
        json_t *value = json_object_get(body, field->key);
        Gauge gauge = {field, body};

        if (field->shape == SHAPE_NAMED_EXCERPTS) {
            json_object_foreach (value, gauge.member, gauge.item)
                if (json_is_object(gauge.item))
                    visit(&gauge, data);
            continue;
        }
        if (field->shape != SHAPE_EXCERPT || json_is_array(value))
            gauge.array = value;
        for (; gauge.index < MIN(elements_count(value), MOST_ELEMENTS); gauge.index++) {
            gauge.item = elements_get(value, gauge.index);
            if (json_is_object(gauge.item))
                visit(&gauge, data);
        }
    }
}

char *gauge_item_name(json_t *item)
{
    static const char *const keys[] = {"Name", "FanName", "DeviceName"};
    char *name = NULL;

    for (size_t i = 0; !name && i < G_N_ELEMENTS(keys); i++)
        name = field_label(item, keys[i]);
    return name;
}

static void append_part(GString *identity, char *part)
{
    g_string_append_c(identity, '|');
    g_string_append(identity, part ? part : "");
    g_free(part);
}

static char *link_tail(json_t *link)
{
    const char *uri = link_of(link);

    return uri ? label_clean(uri + MAX((gssize)strlen(uri) - 48, 0)) : NULL;
}

char *gauge_identity(json_t *element, size_t index, int precision)
{
    g_autofree char *name = gauge_item_name(element);
    GString *identity = g_string_new(name);
    char *number = field_label(element, "SensorNumber");

    if (number)
        append_part(identity, number);
    if (precision == 1) {
        json_t *related = elements_get(field_at(element, "RelatedItem"), 0);
        append_part(identity, field_label(element, "PhysicalContext"));
        append_part(identity, link_tail(related ? related : field_at(element, "DataSourceUri")));
    } else if (precision == 2) {
        char *id = field_label(element, "MemberId");
        g_string_append(identity, "|id");
        append_part(identity, id ? id : link_tail(element));
    } else if (precision > 2) {
        g_string_append_printf(identity, "|at|%zu", index);
    }
    return g_string_free(identity, false);
}

GPtrArray *gauge_element_identities(json_t *array)
{
    guint count = MIN(elements_count(array), MOST_ELEMENTS);
    GPtrArray *chosen = g_ptr_array_new_with_free_func(g_free);
    guint left = count;

    g_ptr_array_set_size(chosen, (int)count);
    for (int precision = 0; left > 0; precision++) {
        g_autoptr(GPtrArray) tried = g_ptr_array_new_with_free_func(g_free);
        g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
        g_autoptr(GHashTable) shared = g_hash_table_new(g_str_hash, g_str_equal);
        for (guint i = 0; i < count; i++) {
            char *identity = gauge_identity(elements_get(array, i), i, precision);
            g_ptr_array_add(tried, identity);
            if (!g_hash_table_add(seen, identity))
                g_hash_table_add(shared, identity);
        }
        for (guint i = 0; i < count; i++) {
            if (chosen->pdata[i] || g_hash_table_contains(shared, tried->pdata[i]))
                continue;
            chosen->pdata[i] = g_strdup(tried->pdata[i]);
            left--;
        }
    }
    return chosen;
}

char *gauge_locator(const Gauge *gauge, const char *identity)
{
    const GaugeField *field = gauge->field;
    g_autofree char *member = gauge->member ? label_clean(gauge->member) : NULL;

    if (field->shape == SHAPE_SENSOR)
        return g_strdup("");
    if (field->shape == SHAPE_STATE)
        return g_strdup(STATE_LOCATOR);
    if (!identity)
        identity = member ? member : "";
    return g_strconcat(field->key, "[", identity, "]", field->values[0], NULL);
}
