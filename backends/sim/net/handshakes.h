/* In epoll mode, libmicrohttpd (seen in 0.9.75) takes a connection for readable throughout its TLS
 * handshake, and so spins on a whole core while any client is slow to take its turn. This keeps
 * such connections suspended until they really have data. */
#pragma once

#include <microhttpd.h>

typedef struct Handshakes Handshakes;

Handshakes *handshakes_new(void);
void handshakes_free(Handshakes *handshakes);

void handshakes_add(Handshakes *handshakes, struct MHD_Connection *connection);
void handshakes_forget(Handshakes *handshakes, struct MHD_Connection *connection);

/* Readable when handshakes_wake() has work. */
int handshakes_fd(const Handshakes *handshakes);
/* Call these before and after MHD_run(). */
void handshakes_wake(Handshakes *handshakes);
void handshakes_park(Handshakes *handshakes);
/* Call this before MHD_stop_daemon(). */
void handshakes_wake_all(Handshakes *handshakes);
