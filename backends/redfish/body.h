#pragma once

#include "src/base/json.h"

/* The JSON object in an answer, or NULL with ERR_BMC_BAD_REPLY. Firmware writes JSON by hand, so a
 * value that is not valid (raw bytes from an EEPROM, NaN, an overlong number) costs only itself. */
json_t *body_parse(const GString *text, GError **error);
