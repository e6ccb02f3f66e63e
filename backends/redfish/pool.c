#include "backends/redfish/pool.h"

#include <unistd.h>

static curl_socket_t open_socket(void *data, curlsocktype purpose, struct curl_sockaddr *address)
{
    Pool *pool = data;
    int fd = socket(address->family, address->socktype | SOCK_CLOEXEC, address->protocol);

    pool->sockets += fd >= 0;
    pool->all->sockets += fd >= 0;
    return fd;
}

static int close_socket(void *data, curl_socket_t fd)
{
    Pool *pool = data;

    pool->sockets--;
    pool->all->sockets--;
    return close(fd);
}

static void end_idleness(Pool *pool)
{
    if (pool->idle_link.data)
        g_queue_unlink(&pool->all->idle, &pool->idle_link);
    pool->idle_link.data = NULL;
    loop_timer_clear(&pool->linger);
}

void pool_close(Pool *pool)
{
    if (pool->users > 0 || !pool->share)
        return;
    end_idleness(pool);
    curl_share_cleanup(g_steal_pointer(&pool->share));
}

void pools_close(Pools *all)
{
    while (all->idle.length > 0)
        pool_close(g_queue_peek_head(&all->idle));
}

void pool_join(Pools *all, Pool *pool, CURL *easy)
{
    pool->all = all;
    pool->users++;
    end_idleness(pool);
    while (all->sockets >= all->most_sockets && all->idle.length > 0)
        pool_close(g_queue_peek_head(&all->idle));
    if (!pool->share) {
        pool->share = curl_share_init();
        curl_share_setopt(pool->share, CURLSHOPT_SHARE, CURL_LOCK_DATA_CONNECT);
    }
    curl_easy_setopt(easy, CURLOPT_SHARE, pool->share);
    curl_easy_setopt(easy, CURLOPT_OPENSOCKETFUNCTION, open_socket);
    curl_easy_setopt(easy, CURLOPT_OPENSOCKETDATA, pool);
    curl_easy_setopt(easy, CURLOPT_CLOSESOCKETFUNCTION, close_socket);
    curl_easy_setopt(easy, CURLOPT_CLOSESOCKETDATA, pool);
}

static void on_linger_over(void *pool)
{
    pool_close(pool);
}

void pool_leave(Pool *pool, gint64 linger_us)
{
    if (--pool->users > 0)
        return;
    if (pool->sockets == 0) {
        pool_close(pool);
        return;
    }
    pool->idle_link.data = pool;
    g_queue_push_tail_link(&pool->all->idle, &pool->idle_link);
    pool->linger = (LoopTimer){on_linger_over, pool};
    loop_timer_set(pool->all->loop, &pool->linger, g_get_monotonic_time() + linger_us);
}
