#include "src/model/backend.h"

const char *power_action_name(PowerAction action)
{
    static const char *const names[POWER_ACTION_COUNT] = {
        [POWER_ACTION_ON] = "on",
        [POWER_ACTION_OFF] = "off",
        [POWER_ACTION_SHUTDOWN] = "shutdown",
        [POWER_ACTION_CYCLE] = "cycle",
        [POWER_ACTION_REBOOT] = "reboot",
        [POWER_ACTION_NMI] = "nmi",
    };

    return names[action];
}
