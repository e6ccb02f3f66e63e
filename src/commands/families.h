/* The command families, a file each. Each list ends with an empty row. */
#pragma once

#include "src/commands/invocation.h"

extern const Command endpoint_commands[];
extern const Command trust_commands[];
extern const Command discover_commands[];
extern const Command ls_commands[];
extern const Command show_commands[];
extern const Command naming_commands[];
extern const Command sensors_commands[];
extern const Command power_commands[];
extern const Command identify_commands[];
extern const Command journal_commands[];
extern const Command explain_commands[];
extern const Command help_commands[];
