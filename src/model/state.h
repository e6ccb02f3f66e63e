/* What a device says of itself at one moment. Unknown is always the zero of an enum, or NAN. */
#pragma once

#include <glib.h>
#include <math.h>
#include <stdbool.h>

typedef enum {
    POWER_UNKNOWN,
    POWER_OFF,
    POWER_ON,
    POWER_POWERING_OFF,
    POWER_POWERING_ON,
} PowerState;

/* Ordered so that the worse of two is their MAX. */
typedef enum {
    HEALTH_UNKNOWN,
    HEALTH_OK,
    HEALTH_WARNING,
    HEALTH_CRITICAL,
} Health;

/* The identify light. */
typedef enum {
    LIGHT_UNKNOWN,
    LIGHT_OFF,
    LIGHT_ON,
} Light;

typedef struct {
    PowerState power;
    Health health;
    guint32 boot_mark; /* a digest of the time of the last reset; 0 when the device shows none */
    int boot_stage;    /* grows from 1 as it boots, so only a restart lowers it; 0 when unknown */
    Light light;
} AssetState;

/* The names in JSON and in the database; NULL stands for unknown both ways. */
const char *power_state_name(PowerState power);
PowerState power_state_from_name(const char *name);
const char *health_name(Health health);
Health health_from_name(const char *name);
const char *light_name(Light light);

/* The index of a name in a table that may have holes, or 0. */
int enum_from_name(const char *const *names, int count, const char *name);
