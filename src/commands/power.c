#include "src/ops/power.h"
#include "src/base/collections.h"
#include "src/commands/families.h"
#include "src/commands/targets.h"
#include "src/ops/sampling.h"

static const Column status_columns[] = {
    {"node", "NODE", CELL_TARGET},
    {"power", "POWER", CELL_STATE},
    {"error", "ERROR"},
    {"message"},
    {0},
};

static bool holds_switchable(const Asset *asset)
{
    if (asset->children)
        FOR_EACH (const Asset, child, asset->children)
            if (child->kind == ASSET_NODE || child->controls || holds_switchable(child))
                return true;
    return false;
}

/* A blade slot may feed nodes that are enrolled through another endpoint, so a chassis is never
 * switched by way of a tag, a rack or "all". */
static bool is_switched(const Selection *selection, const Asset *asset)
{
    if (asset->missing || asset->kind == ASSET_NODE)
        return !asset->missing;
    if (!asset->controls || holds_switchable(asset))
        return false;
    return selection_names_asset_itself(selection, asset) ||
           (selection_names_asset(selection, asset) && endpoint_node_count(asset->endpoint) == 0);
}

static GPtrArray *switched_assets(const Selection *selection, const Invocation *invocation,
                                  GError **error)
{
    g_autoptr(GPtrArray) assets = g_ptr_array_new();
    g_autofree char *targets = g_strjoinv(" ", invocation->args);

    FOR_EACH (Asset, asset, selection->assets)
        if (is_switched(selection, asset))
            g_ptr_array_add(assets, asset);
    if (assets->len > 0 || !invocation->args[0] || targets_any_unreadable(selection))
        return g_steal_pointer(&assets);
    error_set(error, ERR_EMPTY_TARGETS,
              "\"%s\" holds no node; a blade slot is switched only by its name", targets);
    return NULL;
}

static void list_states(Sample *sample, void *run)
{
    for (guint i = 0; i < sample->assets->len; i++) {
        const char *name = ((const Asset *)sample->assets->pdata[i])->name;
        const GError *failure = sampling_state_error(sample, i);
        run_count(run, name, failure);
        run_row(run,
                json_pack("{ss so}", "node", name, "power",
                          json_text(power_state_name(sample->states[i].power))),
                failure);
    }
}

static bool status(Run *run, const Invocation *invocation, GError **error)
{
    g_autoptr(Selection) selection = targets_select(run, invocation->args, error);
    g_autoptr(GPtrArray) assets = selection ? switched_assets(selection, invocation, error) : NULL;
    if (!assets)
        return false;

    g_autoptr(GPtrArray) samples = sampling_plan_states(selection->inventory, assets);
    g_autoptr(json_t) blank = targets_blank_row(status_columns);
    run->sink->table(run->sink, NULL, status_columns);
    targets_report_unreadable(run, selection, "node", blank);
    sampling_run(run, samples, run->cancel, list_states, run);
    sampling_save_power(run->site, samples);
    return true;
}

static bool read_request(const Run *run, const Invocation *invocation, PowerRequest *request,
                         GError **error)
{
    const char *verb = invocation->command->name + strlen("power ");

    *request = (PowerRequest){0, site_config(run->site)->power, invocation_has(invocation, "wait")};
    while (!g_str_equal(power_action_name(request->action), verb))
        request->action++;
    return invocation_duration(invocation, "stagger", &request->config.stagger_us, error) &&
           invocation_timeout(invocation, "wait", &request->config.wait_us, error) &&
           invocation_timeout(invocation, "wait", &request->config.graceful_wait_us, error);
}

static bool change(Run *run, const Invocation *invocation, GError **error)
{
    PowerRequest request;
    g_autoptr(Selection) selection = read_request(run, invocation, &request, error)
                                         ? targets_select(run, invocation->args, error)
                                         : NULL;
    g_autoptr(GPtrArray) assets = selection ? switched_assets(selection, invocation, error) : NULL;

    if (!assets || !power_change(run, selection->inventory, assets, &request, error))
        return false;
    g_autoptr(json_t) failed = json_pack(
        "{sn ss sb ss sn sb}", "target", "action", run->options.action, "changed", false, "outcome",
        outcome_name(OUTCOME_FAILED), "detail", "dry_run", run->options.dry_run);
    targets_report_unreadable(run, selection, "target", failed);
    return true;
}

#define POWER_CHANGE(verb, summary, options)                                                       \
    {                                                                                              \
        "power " verb, "TARGETS", summary, "rackhelm-power", options, 1, -1, COMMAND_CHANGES,      \
            change                                                                                 \
    }

const Command power_commands[] = {
    {"power status", "[TARGETS]", "Ask each BMC for the power state", "rackhelm-power", NULL, 0, -1,
     0, status},
    POWER_CHANGE("on", "Switch on, staggered against inrush", "wait stagger"),
    POWER_CHANGE("off", "Cut the power at once", "wait"),
    POWER_CHANGE("shutdown", "Ask the operating system to shut down", "wait"),
    POWER_CHANGE("cycle", "Cut the power, then switch on", "wait stagger"),
    POWER_CHANGE("reboot", "Ask the operating system to restart", "wait stagger"),
    POWER_CHANGE("nmi", "Send a non-maskable interrupt", NULL),
    {0},
};
