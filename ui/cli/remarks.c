#include "ui/cli/remarks.h"

#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "src/base/text.h"

#define BAR_CELLS 20
#define NAMED_WHEN_AT_MOST 200
#define WIPE_LINE "\r\033[K"

static GMutex lock;
static bool progress_is_shown;

static void write_line(const char *prefix, const char *text, const char *end)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&lock);
    g_autofree char *printable = text_printable(text);

    fprintf(stderr, "%s%s%s%s", progress_is_shown ? WIPE_LINE : "", prefix, printable, end);
    progress_is_shown = false;
}

void remark(const char *text)
{
    write_line("rackhelm: ", text, "\n");
}

void remark_failure(const char *targets, const GError *error)
{
    g_autofree char *line = g_strdup_printf("%s%s%s [%s]", targets ? targets : "",
                                            targets ? ": " : "", error->message, error_name(error));

    remark(line);
    write_line("  help: rackhelm explain ", error_name(error), "\n");
}

static char *progress_line(const Progress *progress)
{
    int filled = BAR_CELLS * progress->done / progress->total;
    g_autofree char *pending = progress->total - progress->done <= NAMED_WHEN_AT_MOST
                                   ? progress->pending(progress->context)
                                   : NULL;

    return g_strdup_printf("%s [%-*.*s] %u/%u%s%s", progress->activity, BAR_CELLS, filled,
                           "####################", progress->done, progress->total,
                           pending ? "  waiting for " : "", pending ? pending : "");
}

void remark_progress(const Progress *progress)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&lock);
    struct winsize size;

    if (progress_is_shown && !progress)
        fputs(WIPE_LINE, stderr);
    progress_is_shown = progress && g_strcmp0(g_getenv("TERM"), "dumb") != 0 &&
                        ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0;
    if (progress_is_shown) {
        g_autofree char *line = progress_line(progress);
        fprintf(stderr, "\r%.*s\033[K", (size.ws_col ? size.ws_col : 80) - 1, line);
    }
}

void remark_pending(const Progress *progress)
{
    g_autofree char *pending = progress->pending(progress->context);
    g_autofree char *line =
        g_strdup_printf("%s: %u of %u pending: %s", progress->activity,
                        progress->total - progress->done, progress->total, pending);

    remark(line);
    remark("press Ctrl-C again to stop");
}

void remark_question(const Question *question)
{
    for (const char *const *line = question->plan; *line; line++)
        write_line("  ", *line, "\n");
    write_line("", question->title, "? [y/N] ");
}
