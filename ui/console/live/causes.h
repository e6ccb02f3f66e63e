/* Finds the failed component of each asset that is unwell while its sensors are not. Components
 * are too many to keep in memory, so those of such assets are read from the database. */
#pragma once

#include "src/store/store.h"
#include "ui/console/live/fleet.h"
#include "ui/console/live/load.h"

typedef struct Causes Causes;

/* The mailbox and the array are as for load_start. */
Causes *causes_new(Store *store, Fleet *fleet, Mailbox *mailbox, GPtrArray *loads);
void causes_free(Causes *causes);
/* Starts to look for those that are not known yet. They arrive in LiveAsset.cause. */
void causes_update(Causes *causes);
/* Whether the asset is unwell, with no error and no sensor to say why. */
bool causes_are_sought(const LiveAsset *asset);
