/* The one way from any other thread to the one that draws. */
#pragma once

#include <glib.h>

typedef struct Mailbox Mailbox;
typedef void (*Delivery)(void *data);

/* Fails with ERR_RESOURCES. */
Mailbox *mailbox_new(GError **error);
/* Delivers what is left first, since a delivery owns its data. */
void mailbox_free(Mailbox *mailbox);

/* From any thread. Deliveries keep their order. */
void mailbox_post(Mailbox *mailbox, Delivery deliver, void *data);
/* Readable while something waits. */
int mailbox_fd(const Mailbox *mailbox);
/* Delivers what had been posted when it was called. */
void mailbox_deliver(Mailbox *mailbox);
