/* What a backend must remember across processes: refused passwords, open sessions, keys and hints.
 * The store implements it. Every call is thread-safe and none waits for the network.
 *
 * Each password of an account has two tickets. A request that carries an unproven password holds
 * one, and a refusal spends it for good, so all processes together try a wrong password twice. A
 * try that gets no clear answer may have counted at the device, so unless the password worked last
 * time, it spends its ticket for a while. */
#pragma once

#include "src/model/endpoint.h"

#define LOGIN_TICKETS 2
#define ALL_TICKETS ((1u << LOGIN_TICKETS) - 1)

/* A password in use for an account. The digest is too short to recover the password from. */
typedef struct {
    gint64 account;
    guint16 digest;
} Login;

/* A number for the user at that address, whichever endpoints are enrolled with them. */
gint64 login_account(const Endpoint *endpoint);
Login login_of(gint64 account, const char *password);

typedef struct Keeper Keeper;
struct Keeper {
    /* Bit N is set when ticket N is spent. */
    unsigned (*tickets_spent)(const Keeper *keeper, Login login);
    /* False when it is spent, or held by a request of any process. */
    bool (*ticket_take)(const Keeper *keeper, Login login, int ticket);
    void (*ticket_return)(const Keeper *keeper, Login login, int ticket);
    void (*ticket_spend)(const Keeper *keeper, Login login, int ticket, bool for_good);
    /* Gives back the spent tickets. */
    void (*login_accepted)(const Keeper *keeper, Login login);

    void (*session_opened)(const Keeper *keeper, gint64 endpoint_id, const char *uri);
    void (*session_closed)(const Keeper *keeper, gint64 endpoint_id, const char *uri);
    /* The URIs (char *) of sessions whose process is gone. */
    GPtrArray *(*sessions_abandoned)(const Keeper *keeper, gint64 endpoint_id);

    /* Pins the key unless one is pinned already, and returns the pin in force. */
    char *(*pin_first_key)(const Keeper *keeper, gint64 endpoint_id, const char *pin,
                           GError **error);
    void (*hints_save)(const Keeper *keeper, gint64 endpoint_id, const char *hints);
};
