#include "src/base/cancel.h"

#include "src/base/error.h"

struct Cancel {
    Cancel *parent;
    gint64 deadline;
    int triggered;
};

/* Triggers are rare, so one condition wakes every sleeper and each looks at its own token. */
static GMutex sleepers_lock;
static GCond sleepers;
static int generation;

Cancel *cancel_new(Cancel *parent, gint64 timeout_us)
{
    Cancel *cancel = g_atomic_rc_box_new0(Cancel);
    gint64 own_deadline = timeout_us ? g_get_monotonic_time() + timeout_us : G_MAXINT64;

    cancel->parent = cancel_ref(parent);
    cancel->deadline = MIN(own_deadline, cancel_deadline(parent));
    return cancel;
}

Cancel *cancel_ref(Cancel *cancel)
{
    return cancel ? g_atomic_rc_box_acquire(cancel) : NULL;
}

static void cancel_clear(void *cancel)
{
    cancel_unref(((Cancel *)cancel)->parent);
}

void cancel_unref(Cancel *cancel)
{
    if (cancel)
        g_atomic_rc_box_release_full(cancel, cancel_clear);
}

void cancel_trigger(Cancel *cancel)
{
    g_mutex_lock(&sleepers_lock);
    g_atomic_int_set(&cancel->triggered, true);
    g_atomic_int_inc(&generation);
    g_cond_broadcast(&sleepers);
    g_mutex_unlock(&sleepers_lock);
}

bool cancel_check(Cancel *cancel, GError **error)
{
    for (Cancel *at = cancel; at; at = at->parent)
        if (g_atomic_int_get(&at->triggered))
            return error_set(error, ERR_INTERRUPTED, "interrupted");
    if (cancel_deadline(cancel) != G_MAXINT64 && g_get_monotonic_time() >= cancel->deadline)
        return error_set(error, ERR_TIMEOUT, "the time given with --timeout ran out");
    return true;
}

bool cancel_sleep(Cancel *cancel, gint64 us, GError **error)
{
    gint64 now = g_get_monotonic_time();
    gint64 until = MIN(now + us, cancel_deadline(cancel));

    g_mutex_lock(&sleepers_lock);
    while (cancel_check(cancel, NULL) && g_cond_wait_until(&sleepers, &sleepers_lock, until))
        continue;
    g_mutex_unlock(&sleepers_lock);
    return cancel_check(cancel, error);
}

gint64 cancel_deadline(const Cancel *cancel)
{
    return cancel ? cancel->deadline : G_MAXINT64;
}

int cancel_generation(void)
{
    return g_atomic_int_get(&generation);
}

bool cancel_caused(const GError *error)
{
    return error_is(error, ERR_INTERRUPTED) || error_is(error, ERR_TIMEOUT);
}
