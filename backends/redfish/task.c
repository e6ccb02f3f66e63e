#include "backends/redfish/task.h"

#include "backends/redfish/message.h"
#include "backends/redfish/url.h"
#include "src/base/error.h"

#define NEW_TASK_MAY_BE_ABSENT_US (5 * G_TIME_SPAN_SECOND)
#define FIRST_PAUSE_US (200 * G_TIME_SPAN_MILLISECOND)
#define LONGEST_PAUSE_US (10 * G_TIME_SPAN_SECOND)
#define MOST_FAILED_READS 3

typedef enum {
    TASK_RUNNING,
    TASK_SUCCEEDED,
    TASK_FAILED
} TaskResult;

static const char *text_at(json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));

    return text && *text ? text : NULL;
}

static const char *task_state(json_t *body)
{
    return text_at(body, "TaskState") ? text_at(body, "TaskState") : text_at(body, "JobState");
}

static TaskResult judge(int status, json_t *body)
{
    static const char *const bad_ends[] = {"Exception",           "Killed", "Cancelled", "Failed",
                                           "CompletedWithErrors", NULL};
    const char *state = task_state(body);

    if (!state)
        return status == 202 ? TASK_RUNNING : TASK_SUCCEEDED;
    if (g_strv_contains(bad_ends, state))
        return TASK_FAILED;
    if (!g_str_equal(state, "Completed"))
        return TASK_RUNNING;
    return g_strcmp0(text_at(body, "TaskStatus"), "Critical") == 0 ? TASK_FAILED : TASK_SUCCEEDED;
}

static bool conclude(TaskResult result, json_t *body, GError **error)
{
    g_autofree char *text = message_text(body);

    return result == TASK_SUCCEEDED ||
           error_set(error, ERR_BMC_TASK_FAILED, "the BMC accepted it, but its task failed%s%s",
                     text ? ": " : "", text ? text : "");
}

static const char *task_uri(const Reply *accepted)
{
    if (accepted->location)
        return accepted->location;
    if (text_at(accepted->body, "TaskMonitor"))
        return text_at(accepted->body, "TaskMonitor");
    return text_at(accepted->body, "@odata.id");
}

bool task_await(RedfishClient *client, const Reply *accepted, gint64 wait_us, Cancel *cancel,
                GError **error)
{
    const char *uri = task_uri(accepted), *resource = text_at(accepted->body, "@odata.id");
    TaskResult result = judge(accepted->status, accepted->body);
    gint64 began = g_get_monotonic_time(), pause_us = FIRST_PAUSE_US,
           asked_us = accepted->retry_after_us;
    g_autofree char *last_failure = NULL;
    int failed_reads = 0;

    if (result != TASK_RUNNING || !uri)
        return conclude(result == TASK_FAILED ? result : TASK_SUCCEEDED, accepted->body, error);
    while (g_get_monotonic_time() - began < wait_us && failed_reads < MOST_FAILED_READS &&
           cancel_sleep(cancel, CLAMP(asked_us, pause_us, LONGEST_PAUSE_US), NULL)) {
        g_auto(Reply) reply =
            redfish_call(client, &(RequestSpec){"GET", url_path(uri), .cancel = cancel});
        asked_us = reply.retry_after_us;
        pause_us = MIN(pause_us * 3 / 2, LONGEST_PAUSE_US);

        if (error_is(reply.error, ERR_BMC_NOT_FOUND)) {
            if (g_get_monotonic_time() - began > NEW_TASK_MAY_BE_ABSENT_US)
                break;
        } else if (reply.status == 500 && resource && uri != resource) {
            /* The operation has failed or the monitor has; the task itself tells which. */
            uri = resource;
        } else if (reply.error && (reply.status >= 500 || !error_is(reply.error, ERR_BMC_ERROR))) {
            g_free(last_failure);
            last_failure = g_strdup(reply.error->message);
            failed_reads++;
        } else {
            /* At its end a monitor answers as the operation itself would have. */
            result = reply.error ? TASK_FAILED : judge(reply.status, reply.body);
            if (result != TASK_RUNNING)
                return conclude(result, reply.body, error);
            failed_reads = 0;
        }
    }
    return error_set(error, ERR_UNCONFIRMED,
                     "the BMC accepted it, but the end of its task was not seen%s%s",
                     failed_reads ? ": " : "", failed_reads ? last_failure : "");
}
