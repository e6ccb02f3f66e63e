#pragma once

#include "src/base/cancel.h"

/* A GSpawnChildSetupFunc that gives a child the signals and the descriptor limit we started with.
 */
void process_reset_child(void *unused);
/* Raises the limit on open descriptors as far as allowed, and returns it. */
int process_raise_descriptor_limit(void);
/* Reads until end of file, `most` bytes or, with `one_line`, the first newline. It fails as
 * cancel_check does, or with ERR_FILE. */
GString *process_read(int fd, size_t most, bool one_line, Cancel *cancel, GError **error);
/* The same for a path, which may be a pipe or a device. */
GString *process_read_file(const char *path, size_t most, bool one_line, Cancel *cancel,
                           GError **error);
/* Waits for a child and returns its wait status. When cancelled, it kills the child first. */
int process_reap(GPid pid, Cancel *cancel);
