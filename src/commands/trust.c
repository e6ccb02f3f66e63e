/* endpoint trust and unlock: the operator's word on a changed key and on a refused password. */
#include "src/base/collections.h"
#include "src/commands/families.h"
#include "src/commands/targets.h"
#include "src/ops/edit.h"
#include "src/ops/fanout.h"
#include "src/ops/guard.h"
#include "src/ops/report.h"
#include "src/store/edit.h"

#define DEFAULT_WIDTH 256

typedef struct {
    const Endpoint *endpoint;
    const char *expected;
    char *key;
    GError *error;
} KeyJob;

static void job_free(void *data)
{
    KeyJob *job = data;

    g_free(job->key);
    g_clear_error(&job->error);
    g_free(job);
}

static const char *job_name(const void *job)
{
    return ((const KeyJob *)job)->endpoint->name;
}

static void read_key(void *item, void *data)
{
    KeyJob *job = item;
    const Run *run = data;

    if (job->endpoint->ca_file) {
        error_set(&job->error, ERR_UNSUPPORTED,
                  "it is verified against a CA; to pin its key instead, first run \"endpoint set\" "
                  "with --ca ''");
        return;
    }
    Link *link = site_link(run->site, job->endpoint, &job->error);
    job->key = link ? link->backend->read_key(link, run->cancel, &job->error) : NULL;
    if (job->key && job->expected && !g_str_equal(job->key, job->expected))
        error_set(&job->error, ERR_TLS_KEY_CHANGED, "it presents %s, which is not the key given",
                  job->key);
}

static bool pin_each(Edit *edit, Store *store, void *jobs, GError **error)
{
    FOR_EACH (const KeyJob, job, (GPtrArray *)jobs) {
        if (job->error)
            continue;
        g_autoptr(Endpoint) endpoint = store_load_endpoint(store, job->endpoint->id, error);
        g_autoptr(GString) changes = g_string_new(NULL);
        if (!endpoint)
            return false;
        g_free(endpoint->pin);
        endpoint->pin = g_strdup(job->key);
        if (!store_save_endpoint(store, endpoint, changes, error))
            return false;
        edit_record(edit, endpoint->name, changes->len > 0, "%s",
                    changes->len ? changes->str : "its key is pinned already");
    }
    return true;
}

static bool trust(Run *run, const Invocation *invocation, GError **error)
{
    const char *expected = invocation_value(invocation, "key");
    g_autoptr(Selection) selection = targets_select(run, invocation->args, error);
    g_autoptr(GPtrArray) jobs = g_ptr_array_new_with_free_func(job_free);
    guint replaced = 0;

    if (!selection || (expected && !endpoint_pin_check(expected, error)) ||
        !guard_check(run, selection->endpoints->len, false, error))
        return false;
    FOR_EACH (const Endpoint, endpoint, selection->endpoints)
        g_ptr_array_add(jobs, g_memdup2(&(KeyJob){endpoint, expected}, sizeof(KeyJob)));
    fanout_run(run, &(FanoutPlan){jobs, DEFAULT_WIDTH, job_name, read_key, .data = run});

    FOR_EACH (const KeyJob, job, jobs)
        replaced += !job->error && job->endpoint->pin && !g_str_equal(job->key, job->endpoint->pin);
    /* Many keys that change at once are what a man in the middle looks like. */
    run->options.ask |= !expected && replaced > (run->sink->confirm ? 0 : 1);
    if (!edit_run(run, jobs->len, pin_each, jobs, error))
        return false;
    FOR_EACH (const KeyJob, job, jobs) {
        JournalEntry entry = report_entry(run, 0, job->endpoint->name, NULL);
        entry.outcome = OUTCOME_FAILED;
        if (job->error)
            report_row(run, &entry, job->error, NULL);
    }
    return true;
}

static bool unlock_each(Edit *edit, Store *store, void *selection, GError **error)
{
    FOR_EACH (const Endpoint, endpoint, ((const Selection *)selection)->endpoints) {
        bool changed = false;
        if (!store_unlock_endpoint(store, endpoint, &changed, error))
            return false;
        edit_record(edit, endpoint->name, changed,
                    changed ? "its password gets two more tries" : "no password was refused");
    }
    return true;
}

static bool unlock(Run *run, const Invocation *invocation, GError **error)
{
    g_autoptr(Selection) selection = targets_select(run, invocation->args, error);

    return selection && edit_run(run, selection->endpoints->len, unlock_each, selection, error);
}

const Command trust_commands[] = {
    {"endpoint trust", "TARGETS", "Pin the TLS key that each presents now", "rackhelm-endpoint",
     "key", 1, -1, COMMAND_CHANGES, trust},
    {"endpoint unlock", "TARGETS", "Let a refused password be tried again", "rackhelm-endpoint",
     NULL, 1, -1, COMMAND_CHANGES, unlock},
    {0},
};
