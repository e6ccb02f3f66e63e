/* Logging in, with Basic or a session. */
#pragma once

#include "backends/sim/redfish/exchange.h"

#define SESSIONS_PATH ROOT "/SessionService/Sessions"

/* The session service of a device that we model; a replayed tree brings its own. */
extern const Route session_routes[];

/* Answers the request if it is a login. */
bool sessions_serve_login(Exchange *exchange);
/* Answers 401 unless the request has valid credentials. */
bool sessions_authenticate(Exchange *exchange);
/* Answers the request if it is for the collection of sessions or one of them. */
bool sessions_serve(Exchange *exchange);
void sessions_expire(Bmc *bmc, gint64 now_us);
