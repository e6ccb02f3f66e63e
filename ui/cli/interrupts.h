/* Signals while a command runs. During long work the first Ctrl-C only asks who is pending; the
 * second, or any other signal, cancels. */
#pragma once

#include "src/base/cancel.h"

typedef struct Interrupts Interrupts;

Interrupts *interrupts_watch(Cancel *cancel);
void interrupts_stop(Interrupts *interrupts);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Interrupts, interrupts_stop)

void interrupts_set_working(Interrupts *interrupts, bool working);
/* True once after a first Ctrl-C. */
bool interrupts_take_question(Interrupts *interrupts);
