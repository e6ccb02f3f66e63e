/* A deadline and a stop request in one object, shared by everything that works for one command.
 * All functions are thread-safe and take NULL as "never stops". */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct Cancel Cancel;

/* Stops when its parent does, or after timeout_us when that is not 0. */
Cancel *cancel_new(Cancel *parent, gint64 timeout_us);
Cancel *cancel_ref(Cancel *cancel);
void cancel_unref(Cancel *cancel);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Cancel, cancel_unref)

void cancel_trigger(Cancel *cancel);
/* True while work may go on; then fails with ERR_INTERRUPTED or ERR_TIMEOUT. */
bool cancel_check(Cancel *cancel, GError **error);
/* Sleeps, but ends early as cancel_check fails. */
bool cancel_sleep(Cancel *cancel, gint64 us, GError **error);
/* On the monotonic clock; G_MAXINT64 when there is none. */
gint64 cancel_deadline(const Cancel *cancel);
/* Grows with every trigger in the process, so a loop can skip checking its many waits. */
int cancel_generation(void);
/* Whether an error came from cancel_check. */
bool cancel_caused(const GError *error);
