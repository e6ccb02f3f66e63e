/* An event loop on a thread of its own. Unlike GMainLoop, one turn costs nothing for the sockets
 * and timers that are not due, which is what makes thousands of hung devices cheap. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct Loop Loop;
typedef void (*LoopCall)(void *data);
typedef void (*LoopReady)(int fd, guint32 epoll_events, void *data);

/* Lives in its owner's memory; fill in call and data, and zero the rest. */
typedef struct {
    LoopCall call;
    void *data;
    gint64 due_us;
    GSequenceIter *place;
} LoopTimer;

/* `ready` serves all watched descriptors, and may be NULL when none will be. */
Loop *loop_start(const char *thread_name, LoopReady ready, void *data, GError **error);
/* Runs what was posted before, and ends the thread. Timers that are left never fire. */
void loop_stop(Loop *loop);
/* For after loop_stop; until then descriptors and timers may still be taken out. */
void loop_free(Loop *loop);

/* From any thread. Calls run in order, and never inside this one. */
void loop_post(Loop *loop, LoopCall call, void *data);

/* The rest is for the loop's own thread. Times are on the monotonic clock. */
void loop_timer_set(Loop *loop, LoopTimer *timer, gint64 due_us);
void loop_timer_clear(LoopTimer *timer);
/* No events ends the watch. */
void loop_watch(Loop *loop, int fd, guint32 epoll_events);
