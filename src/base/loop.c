#include "src/base/loop.h"

#include <errno.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "src/base/error.h"

#define EVENTS_PER_TURN 1024

typedef struct {
    LoopCall call;
    void *data;
} Posted;

struct Loop {
    int epoll_fd;
    int wake_fd;
    LoopReady ready;
    void *data;
    GSequence *timers;
    GThread *thread;
    bool stopped;

    GMutex lock;
    GArray *posted;
};

static void run_posted(Loop *loop)
{
    eventfd_t ignored;

    eventfd_read(loop->wake_fd, &ignored);
    g_mutex_lock(&loop->lock);
    g_autoptr(GArray) posted = loop->posted;
    loop->posted = g_array_new(false, false, sizeof(Posted));
    g_mutex_unlock(&loop->lock);
    for (guint i = 0; i < posted->len; i++)
        g_array_index(posted, Posted, i).call(g_array_index(posted, Posted, i).data);
}

static LoopTimer *first_timer(Loop *loop)
{
    return g_sequence_is_empty(loop->timers)
               ? NULL
               : g_sequence_get(g_sequence_get_begin_iter(loop->timers));
}

static void run_due_timers(Loop *loop)
{
    gint64 now = g_get_monotonic_time();

    for (LoopTimer *timer; (timer = first_timer(loop)) && timer->due_us < now;) {
        loop_timer_clear(timer);
        timer->call(timer->data);
    }
}

static int wait_ms(Loop *loop)
{
    const LoopTimer *timer = first_timer(loop);

    if (!timer)
        return -1;
    /* Not inside CLAMP, which would read the clock again and could give -1, meaning for ever. */
    gint64 left_ms = (timer->due_us - g_get_monotonic_time() + 999) / 1000;
    return CLAMP(left_ms, 0, G_MAXINT);
}

static void *loop_run(void *data)
{
    Loop *loop = data;
    struct epoll_event events[EVENTS_PER_TURN];

    while (!loop->stopped) {
        int count = epoll_wait(loop->epoll_fd, events, EVENTS_PER_TURN, wait_ms(loop));
        for (int i = 0; i < count; i++) {
            if (events[i].data.fd == loop->wake_fd)
                run_posted(loop);
            else
                loop->ready(events[i].data.fd, events[i].events, loop->data);
        }
        if (!loop->stopped)
            run_due_timers(loop);
    }
    return NULL;
}

Loop *loop_start(const char *thread_name, LoopReady ready, void *data, GError **error)
{
    Loop *loop = g_new0(Loop, 1);

    g_mutex_init(&loop->lock);
    loop->ready = ready;
    loop->data = data;
    loop->timers = g_sequence_new(NULL);
    loop->posted = g_array_new(false, false, sizeof(Posted));
    loop->epoll_fd = epoll_create1(EPOLL_CLOEXEC);
    loop->wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (loop->epoll_fd >= 0 && loop->wake_fd >= 0) {
        loop_watch(loop, loop->wake_fd, EPOLLIN);
        loop->thread = g_thread_try_new(thread_name, loop_run, loop, NULL);
    }
    if (loop->thread)
        return loop;
    error_set(error, ERR_RESOURCES, "cannot start the %s thread: %s", thread_name,
              g_strerror(errno));
    loop_free(loop);
    return NULL;
}

static void mark_stopped(void *loop)
{
    ((Loop *)loop)->stopped = true;
}

void loop_stop(Loop *loop)
{
    loop_post(loop, mark_stopped, loop);
    g_thread_join(loop->thread);
}

void loop_free(Loop *loop)
{
    if (!loop)
        return;
    close(loop->wake_fd);
    close(loop->epoll_fd);
    g_sequence_free(loop->timers);
    g_array_unref(loop->posted);
    g_mutex_clear(&loop->lock);
    g_free(loop);
}

void loop_post(Loop *loop, LoopCall call, void *data)
{
    g_mutex_lock(&loop->lock);
    g_array_append_vals(loop->posted, &(Posted){call, data}, 1);
    if (loop->posted->len == 1)
        eventfd_write(loop->wake_fd, 1);
    g_mutex_unlock(&loop->lock);
}

static int compare_timers(const void *a, const void *b, void *unused)
{
    gint64 first = ((const LoopTimer *)a)->due_us, second = ((const LoopTimer *)b)->due_us;

    return (first > second) - (first < second);
}

void loop_timer_set(Loop *loop, LoopTimer *timer, gint64 due_us)
{
    loop_timer_clear(timer);
    /* Never in the past, so a timer that sets itself again waits for the next turn. */
    gint64 now = g_get_monotonic_time();
    timer->due_us = MAX(due_us, now);
    timer->place = g_sequence_insert_sorted(loop->timers, timer, compare_timers, NULL);
}

void loop_timer_clear(LoopTimer *timer)
{
    g_clear_pointer(&timer->place, g_sequence_remove);
}

void loop_watch(Loop *loop, int fd, guint32 epoll_events)
{
    struct epoll_event event = {.events = epoll_events, .data.fd = fd};

    if (!epoll_events)
        epoll_ctl(loop->epoll_fd, EPOLL_CTL_DEL, fd, NULL);
    else if (epoll_ctl(loop->epoll_fd, EPOLL_CTL_MOD, fd, &event) != 0)
        epoll_ctl(loop->epoll_fd, EPOLL_CTL_ADD, fd, &event);
}
