/* What "/" keeps. Every word must occur in some field of a row, in any case. "!word" must not,
 * "@tag" is a tag, and a word with brackets is a nodeset that a field must be a name of. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct Filter Filter;
/* One bit for each word that was found. */
typedef guint32 FilterHits;

/* NULL for text without words. */
Filter *filter_new(const char *text);
void filter_free(Filter *filter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Filter, filter_free)
const char *filter_text(const Filter *filter);

/* Rows share most of their strings, so hits are remembered by address. Call this before a pass
 * over the rows, during which no string that was scanned may change or be freed. */
void filter_begin(Filter *filter);
/* Both take NULL for nothing. */
FilterHits filter_scan(Filter *filter, const char *field);
FilterHits filter_scan_tags(const Filter *filter, const GPtrArray *tags);
bool filter_accepts(const Filter *filter, FilterHits hits);
bool filter_has_tags(const Filter *filter);
/* Whether no further field can change what filter_accepts says. */
bool filter_is_decided(const Filter *filter, FilterHits hits);
