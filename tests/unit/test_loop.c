/* The linker gives the loop this file's clock, which jumps between any two readings, as the real
 * one does for a thread that loses its core. */
#include "src/base/loop.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "tests/unit/unit.h"

#define JUMP_US (3 * G_TIME_SPAN_MILLISECOND)
#define MOST_JUMPS 8
#define PATIENCE_MS 60000

static _Thread_local gint64 clock_us;

gint64 __wrap_g_get_monotonic_time(void);

gint64 __wrap_g_get_monotonic_time(void)
{
    return clock_us += JUMP_US;
}

typedef struct {
    Loop *loop;
    LoopTimer timer;
    gint64 delay_us;
    int rung_fd;
} Alarm;

static void ring(void *alarm)
{
    eventfd_write(((Alarm *)alarm)->rung_fd, 1);
}

static void set_alarm(void *data)
{
    Alarm *alarm = data;

    alarm->timer = (LoopTimer){ring, alarm};
    loop_timer_set(alarm->loop, &alarm->timer, clock_us + alarm->delay_us);
}

static void a_timer_fires_whenever_it_falls_due(void **state)
{
    for (int jumps = 0; jumps <= MOST_JUMPS; jumps++) {
        Alarm alarm = {loop_start("test", NULL, NULL, NULL), .delay_us = jumps * JUMP_US,
                       .rung_fd = eventfd(0, EFD_CLOEXEC)};

        loop_post(alarm.loop, set_alarm, &alarm);
        int rung = poll(&(struct pollfd){alarm.rung_fd, POLLIN}, 1, PATIENCE_MS);
        loop_stop(alarm.loop);
        loop_free(alarm.loop);
        close(alarm.rung_fd);
        assert_int_equal(rung, 1);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_timer_fires_whenever_it_falls_due)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
