/* Shows GLib's synchronisation to ThreadSanitizer.
 *
 * The system's GLib is not instrumented, and builds its locks from futexes and atomics of its own,
 * so TSan would call everything that they protect a race. A TSan build therefore links GLib
 * statically, with "ld --wrap" around these functions. That catches GLib's calls from one of its
 * files to another as well, so GAsyncQueue, GThreadPool, quarks and the reference counts of the
 * containers need nothing more. No report is suppressed.
 *
 * A function added here also goes in the list in meson.build. */
#include <glib.h>

void __tsan_acquire(void *address);
void __tsan_release(void *address);

#define WRAP(type, name, ...)                                                                      \
    type __real_##name(__VA_ARGS__);                                                               \
    type __wrap_##name(__VA_ARGS__);                                                               \
    type __wrap_##name(__VA_ARGS__)

WRAP(void, g_mutex_lock, GMutex *mutex)
{
    __real_g_mutex_lock(mutex);
    __tsan_acquire(mutex);
}

WRAP(gboolean, g_mutex_trylock, GMutex *mutex)
{
    gboolean is_locked = __real_g_mutex_trylock(mutex);

    if (is_locked)
        __tsan_acquire(mutex);
    return is_locked;
}

WRAP(void, g_mutex_unlock, GMutex *mutex)
{
    __tsan_release(mutex);
    __real_g_mutex_unlock(mutex);
}

/* The waits unlock and lock within one file of GLib, which is out of the linker's reach. */
WRAP(void, g_cond_wait, GCond *cond, GMutex *mutex)
{
    __tsan_release(mutex);
    __real_g_cond_wait(cond, mutex);
    __tsan_acquire(mutex);
}

WRAP(gboolean, g_cond_wait_until, GCond *cond, GMutex *mutex, gint64 end_time)
{
    __tsan_release(mutex);
    gboolean was_signalled = __real_g_cond_wait_until(cond, mutex, end_time);
    __tsan_acquire(mutex);
    return was_signalled;
}

WRAP(gboolean, g_once_init_enter, volatile void *location)
{
    gboolean is_first = __real_g_once_init_enter(location);

    __tsan_acquire((void *)location);
    return is_first;
}

WRAP(void, g_once_init_leave, volatile void *location, gsize result)
{
    __tsan_release((void *)location);
    __real_g_once_init_leave(location, result);
}

/* Whoever drops the last reference comes after everyone who held one. */
WRAP(gboolean, g_atomic_ref_count_dec, gatomicrefcount *count)
{
    __tsan_release(count);
    gboolean was_last = __real_g_atomic_ref_count_dec(count);
    if (was_last)
        __tsan_acquire(count);
    return was_last;
}
