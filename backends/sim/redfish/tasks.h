#pragma once

#include "backends/sim/redfish/exchange.h"

extern const Route task_service_routes[];

/* Answers 202 with a new task, which runs for as long as a power change takes. */
void tasks_start(Exchange *exchange, bool fails);
/* Answers the request if it is for a task or its monitor, which any kind of device can have. */
bool tasks_serve(Exchange *exchange);
