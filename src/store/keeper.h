/* The Keeper of src/model/keeper.h, on a connection of its own. */
#pragma once

#include "src/model/keeper.h"
#include "src/store/store.h"

Keeper *store_keeper_open(Store *store, GError **error);
void store_keeper_close(Keeper *keeper);

/* Whether a password of its account is held, and none has worked since. */
bool store_login_is_held(Store *store, const Endpoint *endpoint);
