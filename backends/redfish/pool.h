/* The connections to one endpoint. In one cache for all, libcurl would test every idle socket each
 * second, and again for each dead one that it finds. Everything here runs on the loop's thread. */
#pragma once

#include <curl/curl.h>

#include "src/base/loop.h"

typedef struct {
    Loop *loop;
    GQueue idle; /* the pools that have only idle connections, longest unused first */
    int sockets;
    int most_sockets;
} Pools;

/* Zeroed, it is ready for use. */
typedef struct {
    Pools *all;
    CURLSH *share; /* NULL while it has no connection */
    int users;
    int sockets;
    GList idle_link;
    LoopTimer linger;
} Pool;

/* Makes the transfer use this pool, until pool_leave, which comes after its cleanup. */
void pool_join(Pools *all, Pool *pool, CURL *easy);
/* Connections that stay unused for linger_us are closed. */
void pool_leave(Pool *pool, gint64 linger_us);
/* Closes its connections, unless one is in use. */
void pool_close(Pool *pool);
void pools_close(Pools *all);
