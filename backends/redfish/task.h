#pragma once

#include "backends/redfish/request.h"

/* Follows the task behind a 202 to its end. Fails with ERR_BMC_TASK_FAILED, or with
 * ERR_UNCONFIRMED when the end was not seen. A 202 that names no task succeeds, and leaves the
 * proof to the caller's read-back. */
bool task_await(RedfishClient *client, const Reply *accepted, gint64 wait_us, Cancel *cancel,
                GError **error);
