#include "backends/redfish/backend.h"

#include "backends/redfish/map/map.h"
#include "backends/redfish/request.h"
#include "backends/redfish/service.h"
#include "backends/redfish/write.h"
#include "src/base/error.h"

static RedfishClient *client_of(Link *link)
{
    return (RedfishClient *)link;
}

static Link *link_new(void *state, const Endpoint *endpoint, const LinkOptions *options)
{
    Link *link = (Link *)service_add_client(state, endpoint, options);

    link->backend = &redfish_backend;
    return link;
}

static void link_keep(Link *link)
{
    service_keep_session(client_of(link), true);
}

static void link_rest(Link *link)
{
    service_keep_session(client_of(link), false);
}

static Survey *discover(Link *link, Cancel *cancel, GError **error)
{
    return redfish_discover(client_of(link), cancel, error);
}

static json_t *dump(Link *link, Cancel *cancel, GError **error)
{
    return redfish_dump(client_of(link), cancel, error);
}

static char *read_key(Link *link, Cancel *cancel, GError **error)
{
    RequestSpec spec = {"GET", REDFISH_ROOT, .cancel = cancel, .learn_key = true};
    g_auto(Reply) reply = redfish_call(client_of(link), &spec);

    if (!reply.key)
        g_propagate_error(error, reply.error ? g_steal_pointer(&reply.error)
                                             : error_new(ERR_UNSUPPORTED, "it has no TLS key"));
    return g_steal_pointer(&reply.key);
}

static void sample(Link *link, Sample *wanted, Cancel *cancel, SampleDone done, void *data)
{
    redfish_sample(client_of(link), wanted, cancel, done, data);
}

/* One entry of the "reset" object that discovery left in the asset's controls. */
static char *reset_control(const Asset *asset, const char *key)
{
    g_autoptr(json_t) controls = json_loads(asset->controls, 0, NULL);

    return g_strdup(json_string_value(json_object_get(json_object_get(controls, "reset"), key)));
}

static char *power_method(const Asset *asset, PowerAction action)
{
    return reset_control(asset, power_action_name(action));
}

static bool power_send(Link *link, const Asset *asset, PowerAction action, Cancel *cancel,
                       GError **error)
{
    g_autofree char *target = reset_control(asset, "target");
    g_autofree char *type = power_method(asset, action);

    if (!target || !type)
        return error_set(error, ERR_UNSUPPORTED, "the BMC does not offer that reset");
    g_autoptr(json_t) arguments = json_pack("{ss}", "ResetType", type);
    return redfish_act(client_of(link), asset->poll_uri ? asset->poll_uri : asset->uri, target,
                       arguments, cancel, error);
}

const Backend redfish_backend = {
    .name = "redfish",
    .schemes = (const char *const[]){"https", "http", NULL},
    .start = service_start,
    .stop = service_stop,
    .link_new = link_new,
    .link_keep = link_keep,
    .link_rest = link_rest,
    .discover = discover,
    .dump = dump,
    .read_key = read_key,
    .sample = sample,
    .power_method = power_method,
    .power_send = power_send,
};
