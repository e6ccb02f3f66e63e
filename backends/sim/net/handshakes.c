#include "backends/sim/net/handshakes.h"

#include <glib.h>
#include <gnutls/gnutls.h>
#include <stdbool.h>
#include <sys/epoll.h>
#include <unistd.h>

struct Handshakes {
    GHashTable *awake, *parked; /* sets of connections */
    int epoll_fd;               /* over the parked */
};

Handshakes *handshakes_new(void)
{
    Handshakes *handshakes = g_new(Handshakes, 1);

    *handshakes = (Handshakes){
        .awake = g_hash_table_new(NULL, NULL),
        .parked = g_hash_table_new(NULL, NULL),
        .epoll_fd = epoll_create1(EPOLL_CLOEXEC),
    };
    return handshakes;
}

void handshakes_free(Handshakes *handshakes)
{
    if (!handshakes)
        return;
    g_hash_table_unref(handshakes->awake);
    g_hash_table_unref(handshakes->parked);
    close(handshakes->epoll_fd);
    g_free(handshakes);
}

void handshakes_add(Handshakes *handshakes, struct MHD_Connection *connection)
{
    g_hash_table_add(handshakes->awake, connection);
}

void handshakes_forget(Handshakes *handshakes, struct MHD_Connection *connection)
{
    g_hash_table_remove(handshakes->awake, connection);
}

int handshakes_fd(const Handshakes *handshakes)
{
    return handshakes->epoll_fd;
}

static void control_watch(Handshakes *handshakes, int operation, struct MHD_Connection *connection)
{
    struct epoll_event event = {.events = EPOLLIN, .data.ptr = connection};
    int fd = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;

    epoll_ctl(handshakes->epoll_fd, operation, fd, &event);
}

static void wake(gpointer connection, gpointer value, gpointer data)
{
    Handshakes *handshakes = data;

    control_watch(handshakes, EPOLL_CTL_DEL, connection);
    g_hash_table_add(handshakes->awake, connection);
    MHD_resume_connection(connection);
}

static bool has_finished(struct MHD_Connection *connection)
{
    /* GnuTLS describes a session only once its handshake is complete. */
    char *description = gnutls_session_get_desc(
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_GNUTLS_SESSION)->tls_session);
    bool is_described = description != NULL;

    gnutls_free(description);
    return is_described;
}

static void park_if_unfinished(gpointer connection, gpointer value, gpointer data)
{
    Handshakes *handshakes = data;

    if (has_finished(connection))
        return;
    MHD_suspend_connection(connection);
    g_hash_table_add(handshakes->parked, connection);
    control_watch(handshakes, EPOLL_CTL_ADD, connection);
}

void handshakes_wake(Handshakes *handshakes)
{
    /* Few at a time: a handshake is slow, and replies that fall due must not wait for hundreds. */
    struct epoll_event events[16];

    if (g_hash_table_size(handshakes->parked) == 0)
        return;

    int count = epoll_wait(handshakes->epoll_fd, events, G_N_ELEMENTS(events), 0);
    for (int i = 0; i < count; i++) {
        g_hash_table_remove(handshakes->parked, events[i].data.ptr);
        wake(events[i].data.ptr, NULL, handshakes);
    }
}

void handshakes_park(Handshakes *handshakes)
{
    g_hash_table_foreach(handshakes->awake, park_if_unfinished, handshakes);
    g_hash_table_remove_all(handshakes->awake);
}

void handshakes_wake_all(Handshakes *handshakes)
{
    g_hash_table_foreach(handshakes->parked, wake, handshakes);
    g_hash_table_remove_all(handshakes->parked);
}
