#include "backends/redfish/map/fetcher.h"

#include <pthread.h>

#include "src/base/error.h"

/* A web server may go on serving the root while all that is behind it hangs. */
#define MOST_TIMEOUTS_IN_A_ROW 12

typedef struct Request Request;
struct Request {
    Fetcher *fetcher;
    Resource *resource; /* NULL for a probe of the root */
    json_t *body;
    GError *error;
    Request *next;
};

struct Fetcher {
    RedfishClient *client;
    Cancel *cancel;
    GQueue waiting; /* of Resource */
    int in_flight;
    int timeouts_in_a_row;
    bool probing;
    GError *failure;

    pthread_mutex_t lock;
    pthread_cond_t changed;
    Request *answered, **answered_end;
};

Fetcher *fetcher_new(RedfishClient *client, Cancel *cancel)
{
    Fetcher *fetcher = g_new0(Fetcher, 1);

    fetcher->client = client;
    fetcher->cancel = cancel_new(cancel, 0);
    fetcher->answered_end = &fetcher->answered;
    pthread_mutex_init(&fetcher->lock, NULL);
    pthread_cond_init(&fetcher->changed, NULL);
    return fetcher;
}

void fetcher_free(Fetcher *fetcher)
{
    g_queue_clear(&fetcher->waiting);
    g_clear_error(&fetcher->failure);
    cancel_unref(fetcher->cancel);
    pthread_cond_destroy(&fetcher->changed);
    pthread_mutex_destroy(&fetcher->lock);
    g_free(fetcher);
}

void fetcher_add(Fetcher *fetcher, Resource *resource)
{
    g_queue_push_tail(&fetcher->waiting, resource);
}

const GError *fetcher_failure(const Fetcher *fetcher)
{
    return fetcher->failure;
}

static void on_answer(json_t *body, const GError *error, void *data)
{
    Request *request = data;
    Fetcher *fetcher = request->fetcher;

    /* A copy, since jansson's reference counts do not order one thread's work after another's. */
    request->body = error ? NULL : json_deep_copy(body);
    request->error = error ? g_error_copy(error) : NULL;
    pthread_mutex_lock(&fetcher->lock);
    *fetcher->answered_end = request;
    fetcher->answered_end = &request->next;
    pthread_cond_signal(&fetcher->changed);
    pthread_mutex_unlock(&fetcher->lock);
}

static void send_request(Fetcher *fetcher, Resource *resource)
{
    Request *request = g_new0(Request, 1);

    request->fetcher = fetcher;
    request->resource = resource;
    fetcher->in_flight++;
    redfish_get_async(fetcher->client, resource ? resource->link : REDFISH_ROOT, fetcher->cancel,
                      on_answer, request);
}

static Request *await_answer(Fetcher *fetcher)
{
    pthread_mutex_lock(&fetcher->lock);
    while (!fetcher->answered)
        pthread_cond_wait(&fetcher->changed, &fetcher->lock);
    Request *request = fetcher->answered;
    fetcher->answered = request->next;
    if (!fetcher->answered)
        fetcher->answered_end = &fetcher->answered;
    pthread_mutex_unlock(&fetcher->lock);
    fetcher->in_flight--;
    return request;
}

static void fail(Fetcher *fetcher, const GError *error)
{
    if (fetcher->failure)
        return;
    fetcher->failure = g_error_copy(error);
    if (fetcher->in_flight > 0)
        cancel_trigger(fetcher->cancel);
}

static bool is_silence(const GError *error)
{
    return error_is(error, ERR_BMC_TIMEOUT) || error_is(error, ERR_BMC_UNREACHABLE);
}

static void take_probe(Fetcher *fetcher, Request *probe)
{
    fetcher->probing = false;
    if (probe->error && (is_silence(probe->error) || redfish_error_ends_host(probe->error)))
        fail(fetcher, probe->error);
    json_decref(probe->body);
    g_clear_error(&probe->error);
}

static void take_answer(Fetcher *fetcher, Request *request)
{
    Resource *resource = request->resource;

    resource->body = request->body;
    resource->error = request->error;
    bool is_silent = is_silence(resource->error);
    fetcher->timeouts_in_a_row = is_silent ? fetcher->timeouts_in_a_row + 1 : 0;
    if (!resource->error)
        return;
    if (redfish_error_ends_host(resource->error) ||
        fetcher->timeouts_in_a_row >= MOST_TIMEOUTS_IN_A_ROW ||
        (is_silent && g_str_equal(resource->link, REDFISH_ROOT))) {
        fail(fetcher, resource->error);
    } else if (is_silent && !fetcher->probing && !fetcher->failure) {
        fetcher->probing = true;
        send_request(fetcher, NULL);
    }
}

void fetcher_drain(Fetcher *fetcher)
{
    int window = MAX(redfish_options(fetcher->client)->connections, 1);
    Resource *resource;

    for (;;) {
        while (!fetcher->failure && !fetcher->probing && fetcher->in_flight < window &&
               (resource = g_queue_pop_head(&fetcher->waiting)))
            send_request(fetcher, resource);
        if (fetcher->in_flight == 0)
            break;
        g_autofree Request *request = await_answer(fetcher);
        if (request->resource)
            take_answer(fetcher, request);
        else
            take_probe(fetcher, request);
    }
    while ((resource = g_queue_pop_head(&fetcher->waiting)))
        resource->error = g_error_copy(fetcher->failure);
}
