/* Makes the mistake that it is told to, so that .ci/sanitize can see the sanitizers report it. With
 * "none" it uses GLib's threads correctly, and they must stay silent. */
#include <glib.h>
#include <stdbool.h>
#include <stdlib.h>

#define THREADS 4
#define ROUNDS 200

static GMutex lock;
static GCond all_arrived;
static int arrived;
static int counter;

static void run_threads(GThreadFunc function)
{
    GThread *threads[THREADS];

    for (int i = 0; i < THREADS; i++)
        threads[i] = g_thread_new("canary", function, NULL);
    for (int i = 0; i < THREADS; i++)
        g_thread_join(threads[i]);
}

/* Waits until every thread is here. */
static void meet(void)
{
    g_mutex_lock(&lock);
    int everyone = (arrived++ / THREADS + 1) * THREADS;
    g_cond_broadcast(&all_arrived);
    while (arrived < everyone)
        g_cond_wait(&all_arrived, &lock);
    g_mutex_unlock(&lock);
}

/* A relaxed atomic holds the threads together without ordering them. */
static void meet_unordered(void)
{
    static int count;
    int everyone = (__atomic_fetch_add(&count, 1, __ATOMIC_RELAXED) / THREADS + 1) * THREADS;

    while (__atomic_load_n(&count, __ATOMIC_RELAXED) < everyone)
        g_thread_yield();
}

static void *count_unlocked(void *data)
{
    for (int i = 0; i < ROUNDS; i++) {
        meet_unordered();
        counter++;
    }
    return NULL;
}

static void *count_under_own_lock(void *data)
{
    GMutex own = {0};

    for (int i = 0; i < ROUNDS; i++) {
        meet_unordered();
        g_mutex_lock(&own);
        counter++;
        g_mutex_unlock(&own);
    }
    return NULL;
}

static void *use_shared_state(void *data)
{
    static gsize is_ready;
    static char *greeting;

    meet();
    if (g_once_init_enter(&is_ready)) {
        greeting = g_strdup("hello");
        g_once_init_leave(&is_ready, true);
    }
    for (int i = 0; i < ROUNDS; i++) {
        g_autoptr(GDateTime) now = g_date_time_new_now_utc();
        g_autofree char *text = g_date_time_format(now, "%Y-%m-%dT%H:%M:%SZ");
        g_autofree char *name = g_strdup_printf("%s %d", greeting, i);
        g_assert(g_str_equal(g_intern_string(name), name));
        if (!g_mutex_trylock(&lock))
            g_mutex_lock(&lock);
        counter++;
        g_mutex_unlock(&lock);
    }
    return NULL;
}

static void clear_boxed_array(void *box)
{
    g_ptr_array_unref(*(GPtrArray **)box);
}

static void answer_and_release(void *box, void *answers)
{
    const GPtrArray *words = *(GPtrArray **)box;

    g_async_queue_push(answers, g_strdup(words->pdata[0]));
    g_assert(words->len == 1);
    g_atomic_rc_box_release_full(box, clear_boxed_array);
}

static void pass_work_through_a_pool(void)
{
    g_autoptr(GAsyncQueue) answers = g_async_queue_new();
    GThreadPool *pool = g_thread_pool_new(answer_and_release, answers, THREADS, true, NULL);

    for (int round = 0; round < ROUNDS; round++) {
        GPtrArray **box = g_atomic_rc_box_new(GPtrArray *);
        *box = g_ptr_array_new_with_free_func(g_free);
        g_ptr_array_add(*box, g_strdup("word"));
        for (int i = 0; i < THREADS; i++)
            g_thread_pool_push(pool, g_atomic_rc_box_acquire(box), NULL);
        g_atomic_rc_box_release_full(box, clear_boxed_array);
        for (int i = 0; i < THREADS; i++) {
            g_autofree char *answer = g_async_queue_timeout_pop(answers, G_TIME_SPAN_HOUR);
            g_assert(g_str_equal(answer, "word"));
        }
    }
    g_thread_pool_free(pool, false, true);
}

static void use_after_free(void)
{
    GArray *volatile array = g_array_new(false, false, 1);

    g_array_unref(array);
    counter = array->len;
}

static void leak(void)
{
    /* Many, since a pointer left on the stack excuses one. */
    for (int i = 0; i < ROUNDS; i++)
        counter += g_ptr_array_new()->len;
}

static void overflow(void)
{
    volatile int most = G_MAXINT;

    counter = most + 1;
}

int main(int argc, char **argv)
{
    const char *mistake = argc == 2 ? argv[1] : "";

    if (g_str_equal(mistake, "race")) {
        run_threads(count_unlocked);
    } else if (g_str_equal(mistake, "race-under-two-locks")) {
        run_threads(count_under_own_lock);
    } else if (g_str_equal(mistake, "use-after-free")) {
        use_after_free();
    } else if (g_str_equal(mistake, "leak")) {
        leak();
    } else if (g_str_equal(mistake, "overflow")) {
        overflow();
    } else if (g_str_equal(mistake, "none")) {
        run_threads(use_shared_state);
        pass_work_through_a_pool();
        return counter == THREADS * ROUNDS ? EXIT_SUCCESS : EXIT_FAILURE;
    }
    return EXIT_FAILURE;
}
