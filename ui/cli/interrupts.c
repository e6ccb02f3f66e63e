#include "ui/cli/interrupts.h"

#include <poll.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "src/base/error.h"
#include "ui/cli/signals.h"

/* Logging out is worth waiting for, however often Ctrl-C is pressed, but not for ever. */
#define CLEAN_STOP_PATIENCE_US (15 * G_TIME_SPAN_SECOND)

struct Interrupts {
    Cancel *cancel;
    GThread *thread;
    int signal_fd, stop_fd;
    int working, question;
    bool asked;
    gint64 cancelled_us;
};

static void on_signal(Interrupts *interrupts, int number)
{
    gint64 now = g_get_monotonic_time();

    if (interrupts->cancelled_us) {
        if (now - interrupts->cancelled_us > CLEAN_STOP_PATIENCE_US)
            _exit(STATUS_FAILED);
    } else if (number == SIGINT && !interrupts->asked && g_atomic_int_get(&interrupts->working)) {
        interrupts->asked = true;
        g_atomic_int_set(&interrupts->question, true);
    } else {
        interrupts->cancelled_us = now;
        cancel_trigger(interrupts->cancel);
    }
}

static void *watch(void *data)
{
    Interrupts *interrupts = data;
    struct pollfd fds[] = {{interrupts->signal_fd, POLLIN}, {interrupts->stop_fd, POLLIN}};
    struct signalfd_siginfo info;

    while (poll(fds, G_N_ELEMENTS(fds), -1) < 0 || !fds[1].revents)
        if (read(interrupts->signal_fd, &info, sizeof info) == sizeof info)
            on_signal(interrupts, info.ssi_signo);
    return NULL;
}

Interrupts *interrupts_watch(Cancel *cancel)
{
    Interrupts *interrupts = g_new0(Interrupts, 1);

    interrupts->cancel = cancel_ref(cancel);
    interrupts->signal_fd = signals_open();
    interrupts->stop_fd = eventfd(0, EFD_CLOEXEC);
    if (interrupts->stop_fd >= 0)
        interrupts->thread = g_thread_try_new("signals", watch, interrupts, NULL);
    return interrupts;
}

void interrupts_stop(Interrupts *interrupts)
{
    eventfd_write(interrupts->stop_fd, 1);
    if (interrupts->thread)
        g_thread_join(interrupts->thread);
    close(interrupts->signal_fd);
    close(interrupts->stop_fd);
    cancel_unref(interrupts->cancel);
    g_free(interrupts);
}

void interrupts_set_working(Interrupts *interrupts, bool working)
{
    g_atomic_int_set(&interrupts->working, working);
}

bool interrupts_take_question(Interrupts *interrupts)
{
    return g_atomic_int_compare_and_exchange(&interrupts->question, true, false);
}
