#include "src/store/journal.h"

#include "src/base/error.h"
#include "src/store/query.h"

static const char *const outcome_names[] = {
    [OUTCOME_PENDING] = "pending", [OUTCOME_DONE] = "done",       [OUTCOME_FAILED] = "failed",
    [OUTCOME_SKIPPED] = "skipped", [OUTCOME_UNKNOWN] = "unknown",
};

const char *outcome_name(Outcome outcome)
{
    return outcome_names[outcome];
}

static Value stored_outcome(Outcome outcome)
{
    return TEXT(outcome == OUTCOME_PENDING ? NULL : outcome_name(outcome));
}

static void entry_free(void *data)
{
    JournalEntry *entry = data;

    g_free(entry->user);
    g_free(entry->target);
    g_free(entry->action);
    g_free(entry->reason);
    g_free(entry->detail);
    g_free(entry->error);
    g_free(entry->message);
    g_free(entry);
}

static JournalEntry *entry_read(Query *query, const char *target, gint64 time_us)
{
    JournalEntry *entry = g_new0(JournalEntry, 1);

    entry->target = g_strdup(target);
    entry->time_us = time_us;
    entry->id = query_integer(query);
    entry->change = query_integer(query);
    entry->user = g_strdup(query_text(query));
    entry->action = g_strdup(query_text(query));
    entry->reason = g_strdup(query_text(query));
    entry->detail = g_strdup(query_text(query));
    entry->error = g_strdup(query_text(query));
    entry->message = g_strdup(query_text(query));
    entry->outcome = enum_from_name(outcome_names, G_N_ELEMENTS(outcome_names), query_text(query));
    entry->changed = query_integer(query);

    bool sent = query_integer(query);
    if (entry->outcome == OUTCOME_PENDING &&
        !locks_owner_lives(query->store->locks, query_integer(query))) {
        entry->outcome = sent ? OUTCOME_UNKNOWN : OUTCOME_SKIPPED;
        entry->error = g_strdup(error_code_name(sent ? ERR_UNCONFIRMED : ERR_INTERRUPTED));
        entry->message = g_strdup(sent ? "the process ended before it had read the result back"
                                       : "the process ended before it had sent anything");
    }
    return entry;
}

GPtrArray *journal_load(Store *store, const JournalQuery *wanted, GError **error)
{
    g_autoptr(GPtrArray) entries = g_ptr_array_new_with_free_func(entry_free);
    g_auto(Query) query =
        query_start(store,
                    "SELECT target, time_us, id, change, user, action, reason, detail, error, "
                    "message, outcome, changed, sent, owner FROM journal WHERE time_us >= ? "
                    "ORDER BY id DESC",
                    VALUES(INTEGER(wanted->since_us)));

    while ((!wanted->limit || entries->len < wanted->limit) && query_next(&query)) {
        const char *target = query_text(&query);
        if (!wanted->targets || g_hash_table_contains(wanted->targets, target))
            g_ptr_array_add(entries, entry_read(&query, target, query_integer(&query)));
    }
    for (guint i = 0; i < entries->len / 2; i++) {
        void *newer = entries->pdata[i];
        entries->pdata[i] = entries->pdata[entries->len - 1 - i];
        entries->pdata[entries->len - 1 - i] = newer;
    }
    return query_check(&query, error) ? g_steal_pointer(&entries) : NULL;
}

bool journal_mentions(Store *store, const char *target)
{
    gint64 found;

    return store_scalar(store, "SELECT 1 FROM journal WHERE target = ?", VALUES(TEXT(target)),
                        &found, NULL) &&
           found;
}

bool journal_append(Store *store, JournalEntry *entry, GError **error)
{
    /* A change takes the number of its first entry. */
    if (!entry->change && !store_scalar(store, "SELECT coalesce(max(id), 0) + 1 FROM journal", NULL,
                                        &entry->change, error))
        return false;
    entry->time_us = g_get_real_time();
    if (!store_execute(
            store,
            "INSERT INTO journal (change, time_us, owner, user, target, action, reason, detail, "
            "outcome, changed, error, message) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            VALUES(INTEGER(entry->change), INTEGER(entry->time_us),
                   INTEGER(locks_owner(store->locks)), TEXT(entry->user), TEXT(entry->target),
                   TEXT(entry->action), TEXT(entry->reason), TEXT(entry->detail),
                   stored_outcome(entry->outcome), INTEGER(entry->changed), TEXT(entry->error),
                   TEXT(entry->message)),
            error))
        return false;
    entry->id = sqlite3_last_insert_rowid(store->db);
    return true;
}

bool journal_mark_sent(Store *store, const JournalEntry *entry, GError **error)
{
    return store_execute(store, "UPDATE journal SET sent = 1, detail = ? WHERE id = ?",
                         VALUES(TEXT(entry->detail), INTEGER(entry->id)), error);
}

bool journal_finish(Store *store, const JournalEntry *entry, GError **error)
{
    return store_execute(store,
                         "UPDATE journal SET outcome = ?, changed = ?, detail = ?, error = ?, "
                         "message = ? WHERE id = ?",
                         VALUES(stored_outcome(entry->outcome), INTEGER(entry->changed),
                                TEXT(entry->detail), TEXT(entry->error), TEXT(entry->message),
                                INTEGER(entry->id)),
                         error);
}
