/* The Sink of the shell: results on standard output, all else on standard error. */
#pragma once

#include "src/commands/invocation.h"
#include "ui/cli/interrupts.h"

typedef struct Printer Printer;

/* With a NULL invocation it shows progress and errors, but no results. */
Printer *printer_new(const Invocation *invocation, Interrupts *interrupts, Cancel *cancel);
Sink *printer_sink(Printer *printer);
/* Ends the output and frees the printer. False when the output could not be written. */
bool printer_finish(Printer *printer);
