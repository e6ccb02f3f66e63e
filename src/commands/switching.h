/* What the commands that read and switch one state of an asset have in common. */
#pragma once

#include "src/commands/invocation.h"
#include "src/model/selection.h"

/* Whether the command works on this asset, which is selected and not missing. */
typedef bool (*SwitchedTest)(const Selection *selection, const Asset *asset);

typedef struct {
    Selection *selection;
    GPtrArray *assets;
} Switched;

void switched_clear(Switched *switched);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Switched, switched_clear)

bool switching_select(Run *run, const Invocation *invocation, SwitchedTest test, Switched *ret,
                      GError **error);
/* After a change: fails what was selected but is not discovered or missing. Always true. */
bool switching_report_left_out(Run *run, const Switched *switched);
/* Asks the devices. The first two columns are the name and the state. */
bool switching_list_states(Run *run, const Invocation *invocation, SwitchedTest test,
                           const Column *columns,
                           const char *(*state_name)(const AssetState *state), GError **error);
