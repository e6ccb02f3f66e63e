#pragma once

#include <glib.h>
#include <jansson.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

/* Values for a row, in which unknown (NULL, NAN, a count or time of 0) is null. */
json_t *json_text(const char *text);
json_t *json_figure(double number);
json_t *json_count(gint64 count);
json_t *json_time(gint64 unix_us);
/* An array of the strings, which may be NULL for none. */
json_t *json_texts(const GPtrArray *strings);
