/* All that the shell front end says on standard error, made printable. Thread-safe. */
#pragma once

#include "src/ops/sink.h"

void remark(const char *text);
void remark_failure(const char *targets, const GError *error);
/* Draws the progress line where standard error is a terminal; NULL wipes it. */
void remark_progress(const Progress *progress);
void remark_pending(const Progress *progress);
void remark_question(const Question *question);
