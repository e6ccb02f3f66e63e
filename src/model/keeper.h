/* What a backend must remember across processes: refused passwords, open sessions, keys and hints.
 * The store implements it. Every call is thread-safe and none waits for the network.
 *
 * Each password of an endpoint has two tickets. A request that carries an unproven password holds
 * one, and a refusal spends it for good, so all processes together try a wrong password twice. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define LOGIN_TICKETS 2

enum {
    TICKET_NONE = -1,  /* all that are left are held by requests under way */
    TICKET_SPENT = -2, /* the password was refused twice */
};

/* A password in use at an endpoint. The digest is too short to recover the password from. */
typedef struct {
    gint64 endpoint_id;
    guint16 digest;
} Login;

typedef struct Keeper Keeper;
struct Keeper {
    int (*tickets_left)(const Keeper *keeper, Login login);
    /* A ticket's number, TICKET_NONE or TICKET_SPENT. */
    int (*ticket_take)(const Keeper *keeper, Login login);
    void (*ticket_return)(const Keeper *keeper, Login login, int ticket);
    /* Spends that ticket, or for TICKET_NONE any that is left. */
    void (*login_refused)(const Keeper *keeper, Login login, int ticket);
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
