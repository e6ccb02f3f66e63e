/* Which credential a request carries, and what must happen first: pinning the key, reading the
 * password, opening a session. See src/model/keeper.h for the tickets that keep an account from
 * being locked. Everything here runs on the loop's thread. */
#pragma once

#include "backends/redfish/state.h"

typedef enum {
    ADMIT_GO,
    ADMIT_WAIT,
    ADMIT_AGAIN, /* the queue has changed */
} Admission;

/* For the request at the head of its queue. */
Admission login_admit(Request *request);
/* For each response. True when the request should be sent again. */
bool login_review(Request *request, Reply *reply);
/* For a client with nothing to do. True when it has queued a logout. */
bool login_when_idle(RedfishClient *client);
void login_clear(LoginState *auth);

/* The GFunc of the service's secret_readers. */
void login_read_password(void *job, void *unused);
