#include "src/store/keeper.h"

#include "src/base/error.h"
#include "src/store/query.h"

/* About as long as BMCs remember a failed login. */
#define DOUBT_LASTS_US (15 * G_TIME_SPAN_MINUTE)

typedef struct {
    Keeper keeper;
    Store *store;
    /* Spent tickets that the database would not take, by lock number; they stay locked instead. */
    GHashTable *unrecorded;
} StoreKeeper;

static Store *store_of(const Keeper *keeper)
{
    return ((const StoreKeeper *)keeper)->store;
}

static bool write_one(const Keeper *keeper, const char *sql, const Value *values, GError **error)
{
    Store *store = store_of(keeper);

    return store_begin_relaxed(store, error) &&
           store_end(store, store_execute(store, sql, values, error), error);
}

static gint64 ticket_number(Login login, int ticket)
{
    return (login.account << 16 | login.digest) * LOGIN_TICKETS + ticket;
}

static bool is_unrecorded(const Keeper *keeper, Login login, int ticket)
{
    g_autoptr(GRecMutexLocker) locked = g_rec_mutex_locker_new(&store_of(keeper)->mutex);

    return g_hash_table_contains(((const StoreKeeper *)keeper)->unrecorded,
                                 &(gint64){ticket_number(login, ticket)});
}

static unsigned tickets_spent(const Keeper *keeper, Login login)
{
    gint64 spent;

    store_scalar(store_of(keeper),
                 "SELECT sum(1 << ticket) FROM refused_login WHERE account = ? AND digest = ? AND "
                 "until_us > ?",
                 VALUES(INTEGER(login.account), INTEGER(login.digest), INTEGER(g_get_real_time())),
                 &spent, NULL);
    for (int ticket = 0; ticket < LOGIN_TICKETS; ticket++)
        spent |= is_unrecorded(keeper, login, ticket) << ticket;
    return spent;
}

static void ticket_return(const Keeper *keeper, Login login, int ticket)
{
    if (!is_unrecorded(keeper, login, ticket))
        locks_release(store_of(keeper)->locks, LOCK_TICKET, ticket_number(login, ticket));
}

static bool ticket_take(const Keeper *keeper, Login login, int ticket)
{
    if (!locks_try(store_of(keeper)->locks, LOCK_TICKET, ticket_number(login, ticket)))
        return false;
    /* Its last holder spent it, if at all, before letting go. */
    if (!(tickets_spent(keeper, login) & 1u << ticket))
        return true;
    ticket_return(keeper, login, ticket);
    return false;
}

static void ticket_spend(const Keeper *keeper, Login login, int ticket, bool for_good)
{
    g_autoptr(GRecMutexLocker) locked = g_rec_mutex_locker_new(&store_of(keeper)->mutex);
    gint64 number = ticket_number(login, ticket);

    if (!write_one(keeper,
                   "INSERT INTO refused_login VALUES (?, ?, ?, ?4, 0) ON CONFLICT DO UPDATE SET "
                   "until_us = max(until_us, ?4), superseded = 0",
                   VALUES(INTEGER(login.account), INTEGER(login.digest), INTEGER(ticket),
                          INTEGER(for_good ? G_MAXINT64 : g_get_real_time() + DOUBT_LASTS_US)),
                   NULL) &&
        for_good)
        g_hash_table_add(((const StoreKeeper *)keeper)->unrecorded,
                         g_memdup2(&number, sizeof number));
}

static void login_accepted(const Keeper *keeper, Login login)
{
    const Value *values = VALUES(INTEGER(login.account), INTEGER(login.digest));
    gint64 has_news;

    store_scalar(store_of(keeper),
                 "SELECT 1 FROM refused_login WHERE account = ? AND (digest = ? OR NOT superseded)",
                 values, &has_news, NULL);
    if (has_news && write_one(keeper, "DELETE FROM refused_login WHERE account = ? AND digest = ?",
                              values, NULL))
        write_one(keeper, "UPDATE refused_login SET superseded = 1 WHERE account = ?",
                  VALUES(INTEGER(login.account)), NULL);
}

bool store_login_is_held(Store *store, const Endpoint *endpoint)
{
    gint64 is_held;

    store_scalar(store,
                 "SELECT 1 FROM refused_login WHERE account = ? AND until_us > ? AND NOT "
                 "superseded GROUP BY digest HAVING count(*) = ?",
                 VALUES(INTEGER(login_account(endpoint)), INTEGER(g_get_real_time()),
                        INTEGER(LOGIN_TICKETS)),
                 &is_held, NULL);
    return is_held;
}

/* Sessions and hints only save work later, so a failure to write them stops nothing. */
static void session_opened(const Keeper *keeper, gint64 endpoint_id, const char *uri)
{
    write_one(
        keeper, "INSERT OR REPLACE INTO open_session VALUES (?, ?, ?)",
        VALUES(INTEGER(endpoint_id), TEXT(uri), INTEGER(locks_owner(store_of(keeper)->locks))),
        NULL);
}

static void session_closed(const Keeper *keeper, gint64 endpoint_id, const char *uri)
{
    write_one(keeper, "DELETE FROM open_session WHERE endpoint_id = ? AND uri = ?",
              VALUES(INTEGER(endpoint_id), TEXT(uri)), NULL);
}

static GPtrArray *sessions_abandoned(const Keeper *keeper, gint64 endpoint_id)
{
    GPtrArray *uris = g_ptr_array_new_with_free_func(g_free);
    g_auto(Query) query =
        query_start(store_of(keeper), "SELECT owner, uri FROM open_session WHERE endpoint_id = ?",
                    VALUES(INTEGER(endpoint_id)));

    while (query_next(&query))
        if (!locks_owner_lives(query.store->locks, query_integer(&query)))
            g_ptr_array_add(uris, g_strdup(query_text(&query)));
    return uris;
}

static char *pin_first_key(const Keeper *keeper, gint64 endpoint_id, const char *pin,
                           GError **error)
{
    Store *store = store_of(keeper);

    if (!store_begin_relaxed(store, error))
        return NULL;
    bool written = store_execute(store, "UPDATE endpoint SET pin = coalesce(pin, ?) WHERE id = ?",
                                 VALUES(TEXT(pin), INTEGER(endpoint_id)), error) &&
                   store_touch(store, error);
    if (!store_end(store, written, error))
        return NULL;

    g_auto(Query) query =
        query_start(store, "SELECT pin FROM endpoint WHERE id = ?", VALUES(INTEGER(endpoint_id)));
    const char *in_force = query_next(&query) ? query_text(&query) : NULL;
    if (!in_force && query_check(&query, error))
        error_set(error, ERR_UNKNOWN_TARGET, "the endpoint has just been removed or changed");
    return g_strdup(in_force);
}

static void hints_save(const Keeper *keeper, gint64 endpoint_id, const char *hints)
{
    write_one(keeper, "UPDATE endpoint SET hints = ? WHERE id = ?",
              VALUES(TEXT(hints), INTEGER(endpoint_id)), NULL);
}

Keeper *store_keeper_open(Store *store, GError **error)
{
    Store *own = store_open_beside(store, error);
    if (!own)
        return NULL;

    StoreKeeper *keeper = g_new(StoreKeeper, 1);
    keeper->store = own;
    keeper->unrecorded = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    keeper->keeper = (Keeper){
        .tickets_spent = tickets_spent,
        .ticket_take = ticket_take,
        .ticket_return = ticket_return,
        .ticket_spend = ticket_spend,
        .login_accepted = login_accepted,
        .session_opened = session_opened,
        .session_closed = session_closed,
        .sessions_abandoned = sessions_abandoned,
        .pin_first_key = pin_first_key,
        .hints_save = hints_save,
    };
    return &keeper->keeper;
}

void store_keeper_close(Keeper *keeper)
{
    if (!keeper)
        return;
    store_close(store_of(keeper));
    g_hash_table_unref(((StoreKeeper *)keeper)->unrecorded);
    g_free(keeper);
}
