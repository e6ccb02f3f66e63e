#include "src/base/process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "src/base/error.h"

#define CANCEL_POLL_MS 50
#define MOST_DESCRIPTORS 1048576

static struct rlimit inherited_limit;

void process_reset_child(void *unused)
{
    sigset_t none;

    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    signal(SIGPIPE, SIG_DFL);
    if (inherited_limit.rlim_cur)
        setrlimit(RLIMIT_NOFILE, &inherited_limit);
}

int process_raise_descriptor_limit(void)
{
    struct rlimit limit = {0};

    getrlimit(RLIMIT_NOFILE, &limit);
    struct rlimit raised = {MIN(limit.rlim_max, MOST_DESCRIPTORS), limit.rlim_max};
    if (limit.rlim_cur >= raised.rlim_cur || setrlimit(RLIMIT_NOFILE, &raised) != 0)
        return MIN(limit.rlim_cur, MOST_DESCRIPTORS);
    inherited_limit = limit;
    return raised.rlim_cur;
}

GString *process_read(int fd, size_t most, bool one_line, Cancel *cancel, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    char buffer[16384];

    while (text->len < most) {
        if (!cancel_check(cancel, error))
            return NULL;
        if (poll(&(struct pollfd){fd, POLLIN}, 1, CANCEL_POLL_MS) <= 0)
            continue;
        ssize_t length = read(fd, buffer, MIN(sizeof buffer, most - text->len));
        if (length < 0 && (errno == EINTR || errno == EAGAIN))
            continue;
        if (length < 0) {
            error_set(error, ERR_FILE, "%s", g_strerror(errno));
            return NULL;
        }
        g_string_append_len(text, buffer, length);
        if (length == 0 || (one_line && memchr(buffer, '\n', length)))
            break;
    }
    return g_steal_pointer(&text);
}

GString *process_read_file(const char *path, size_t most, bool one_line, Cancel *cancel,
                           GError **error)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

    if (fd < 0) {
        error_set(error, ERR_FILE, "%s", g_strerror(errno));
        return NULL;
    }
    GString *text = process_read(fd, most, one_line, cancel, error);
    close(fd);
    return text;
}

int process_reap(GPid pid, Cancel *cancel)
{
    int status = 0;

    while (waitpid(pid, &status, WNOHANG) == 0) {
        if (!cancel_sleep(cancel, 2 * G_TIME_SPAN_MILLISECOND, NULL)) {
            kill(pid, SIGKILL);
            waitpid(pid, &status, 0);
            break;
        }
    }
    return status;
}
