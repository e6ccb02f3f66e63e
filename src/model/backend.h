/* How the core reaches devices. A backend fills in the capabilities it has and leaves the others
 * NULL. Blocking calls come from worker threads, several at once for one link. */
#pragma once

#include "src/base/cancel.h"
#include "src/model/keeper.h"
#include "src/model/sample.h"
#include "src/model/survey.h"

typedef enum {
    POWER_ACTION_ON,
    POWER_ACTION_OFF,      /* forced */
    POWER_ACTION_SHUTDOWN, /* graceful */
    POWER_ACTION_CYCLE,    /* forced */
    POWER_ACTION_REBOOT,   /* graceful */
    POWER_ACTION_NMI,
    POWER_ACTION_COUNT
} PowerAction;

const char *power_action_name(PowerAction action);

typedef enum {
    AUTH_AUTO,
    AUTH_BASIC,
    AUTH_SESSION,
} AuthMethod;

/* What rackhelm.conf says of one endpoint. The strings live as long as the process. */
typedef struct {
    gint64 request_timeout_us;
    int connections;
    AuthMethod auth;
    bool odata_version;
    bool expand;
    const char *ciphers; /* NULL for the TLS library's default */
    const char *proxy;   /* NULL for none */
} LinkOptions;

typedef struct {
    const Keeper *keeper;
    /* With -v, gets a line for each request, from any thread. */
    void (*trace)(const char *line);
} BackendHost;

typedef struct Backend Backend;

/* The way to one endpoint; each backend's own link starts with this. */
typedef struct {
    const Backend *backend;
} Link;

/* Runs on the backend's thread, so it must not block. */
typedef void (*SampleDone)(Sample *sample, void *data);

struct Backend {
    const char *name;
    const char *const *schemes;

    void *(*start)(const BackendHost *host, GError **error);
    /* Ends every login and frees every link. No call may be running. */
    void (*stop)(void *state);
    /* Contacts nothing. The link lives until stop. */
    Link *(*link_new)(void *state, const Endpoint *endpoint, const LinkOptions *options);
    /* Many requests will follow, so a session pays off. */
    void (*link_keep)(Link *link);
    /* Undoes one link_keep. The last ends the login; a later call logs in again. */
    void (*link_rest)(Link *link);

    Survey *(*discover)(Link *link, Cancel *cancel, GError **error);
    /* Everything the device serves, without secrets, in the form that rackhelm-sim replays. */
    json_t *(*dump)(Link *link, Cancel *cancel, GError **error);
    /* The pin of the key that the device presents now. Sends no credentials. */
    char *(*read_key)(Link *link, Cancel *cancel, GError **error);
    /* Returns at once, and calls done exactly once. */
    void (*sample)(Link *link, Sample *sample, Cancel *cancel, SampleDone done, void *data);

    /* The device's own name for the action, or NULL when the asset does not offer it. */
    char *(*power_method)(const Asset *asset, PowerAction action);
    /* Succeeds once the device has accepted the action; a task that it makes of it gets
     * wait_us. Fails with ERR_UNCONFIRMED when it may have acted all the same. */
    bool (*power_send)(Link *link, const Asset *asset, PowerAction action, gint64 wait_us,
                       Cancel *cancel, GError **error);
    bool (*light_send)(Link *link, const Asset *asset, Light light, Cancel *cancel, GError **error);
};
