#include "src/ops/run.h"

#include <unistd.h>

#include "src/base/collections.h"
#include "src/base/nodeset.h"

typedef struct {
    GError *error;
    GPtrArray *targets;
} Misfortune;

struct Tally {
    guint succeeded;
    GPtrArray *failed;
    GPtrArray *unknown;
    GPtrArray *misfortunes; /* in the order of their first appearance */
    GHashTable *by_message;
};

static void misfortune_free(void *data)
{
    Misfortune *misfortune = data;

    g_error_free(misfortune->error);
    g_ptr_array_unref(misfortune->targets);
    g_free(misfortune);
}

const char *run_user(void)
{
    const char *caller = geteuid() == 0 ? g_getenv("SUDO_USER") : NULL;
    g_autofree char *both =
        caller ? g_strdup_printf("%s (sudo by %s)", g_get_user_name(), caller) : NULL;

    return both ? g_intern_string(both) : g_get_user_name();
}

void run_begin(Run *run)
{
    run->tally = g_new0(struct Tally, 1);
    run->tally->failed = g_ptr_array_new_with_free_func(g_free);
    run->tally->unknown = g_ptr_array_new_with_free_func(g_free);
    run->tally->misfortunes = g_ptr_array_new_with_free_func(misfortune_free);
    run->tally->by_message = g_hash_table_new(g_str_hash, g_str_equal);
}

static void note_targets(Run *run, const char *label, const GPtrArray *targets)
{
    g_autofree char *folded = targets->len ? nodeset_fold(targets) : NULL;

    if (folded)
        run_note(run, "%s: %s", label, folded);
}

ExitStatus run_end(Run *run)
{
    g_autofree struct Tally *tally = g_steal_pointer(&run->tally);
    guint troubled = tally->failed->len + tally->unknown->len;
    ExitStatus status = !troubled ? STATUS_OK : tally->succeeded ? STATUS_PARTIAL : STATUS_FAILED;

    FOR_EACH (const Misfortune, misfortune, tally->misfortunes) {
        g_autofree char *targets = nodeset_fold(misfortune->targets);
        run->sink->failure(run->sink, targets, misfortune->error);
    }
    /* One error for all has named them already. */
    if (status == STATUS_PARTIAL || tally->misfortunes->len > 1 || tally->unknown->len > 0) {
        note_targets(run, "failed, to retry", tally->failed);
        note_targets(run, "unknown, to check first", tally->unknown);
    }
    g_hash_table_unref(tally->by_message);
    g_ptr_array_unref(tally->misfortunes);
    g_ptr_array_unref(tally->failed);
    g_ptr_array_unref(tally->unknown);
    return status;
}

void run_succeeded(Run *run)
{
    run->tally->succeeded++;
}

static void tally_add(struct Tally *tally, GPtrArray *list, const char *target, const GError *error)
{
    Misfortune *misfortune = g_hash_table_lookup(tally->by_message, error->message);
    char *name = g_strdup(target);

    if (!misfortune || misfortune->error->code != error->code) {
        misfortune = g_new(Misfortune, 1);
        *misfortune = (Misfortune){g_error_copy(error), g_ptr_array_new()};
        g_ptr_array_add(tally->misfortunes, misfortune);
        g_hash_table_replace(tally->by_message, misfortune->error->message, misfortune);
    }
    g_ptr_array_add(list, name);
    g_ptr_array_add(misfortune->targets, name);
}

void run_failed(Run *run, const char *target, const GError *error)
{
    tally_add(run->tally, run->tally->failed, target, error);
}

void run_unknown(Run *run, const char *target, const GError *error)
{
    tally_add(run->tally, run->tally->unknown, target, error);
}

void run_count(Run *run, const char *target, const GError *error)
{
    if (error)
        run_failed(run, target, error);
    else
        run_succeeded(run);
}

void run_row(Run *run, json_t *row, const GError *error)
{
    if (error) {
        json_object_set_new(row, "error", json_string(error_name(error)));
        json_object_set_new(row, "message", json_text(error->message));
    }
    run->sink->row(run->sink, row);
    json_decref(row);
}

void run_note(Run *run, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);
    run->sink->note(run->sink, text);
}
