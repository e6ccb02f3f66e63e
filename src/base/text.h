#pragma once

#include <glib.h>
#include <stdbool.h>

/* Valid UTF-8 that is safe on a terminal: white space becomes a space, and every other control or
 * format character (escape, C1, bidirectional overrides) becomes U+FFFD. */
char *text_printable(const char *text);
/* The columns that printable text takes on a terminal. */
int text_width(const char *text);
/* Orders "n2" before "n10". */
int text_compare_natural(const char *a, const char *b);
/* "; did you mean a or b?" from the near misses among the candidates (strings), else "". */
char *text_suggest(const char *word, const GPtrArray *candidates);
/* "" or "s". */
const char *text_plural(gint64 count);
/* Past the byte order mark that some editors put first. */
const char *text_skip_bom(const char *text);
