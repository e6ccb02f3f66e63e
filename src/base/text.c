#include "src/base/text.h"

#include <string.h>

#include "src/base/collections.h"

#define LONGEST_SUGGESTED 96
#define MOST_SUGGESTIONS 3

char *text_printable(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *out = g_string_sized_new(strlen(valid));

    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar c = g_utf8_get_char(at);
        GUnicodeType type = g_unichar_type(c);
        if (g_unichar_isspace(c))
            c = ' ';
        else if (type == G_UNICODE_CONTROL || type == G_UNICODE_FORMAT)
            c = 0xFFFD;
        g_string_append_unichar(out, c);
    }
    return g_string_free(out, false);
}

int text_width(const char *text)
{
    int width = 0;

    for (const char *at = text; *at; at = g_utf8_next_char(at)) {
        gunichar c = (guchar)*at < 0x80 ? (gunichar)*at : g_utf8_get_char(at);
        width += c < 0x80 ? 1 : g_unichar_iszerowidth(c) ? 0 : g_unichar_iswide(c) ? 2 : 1;
    }
    return width;
}

int text_compare_natural(const char *a, const char *b)
{
    const char *x = a, *y = b;

    while (*x && *y) {
        if (!g_ascii_isdigit(*x) || !g_ascii_isdigit(*y)) {
            if (*x != *y)
                break;
            x++, y++;
            continue;
        }
        while (*x == '0')
            x++;
        while (*y == '0')
            y++;
        int first_difference = 0;
        for (; g_ascii_isdigit(*x) && g_ascii_isdigit(*y); x++, y++)
            if (!first_difference)
                first_difference = *x - *y;
        if (g_ascii_isdigit(*x) || g_ascii_isdigit(*y))
            return g_ascii_isdigit(*x) ? 1 : -1;
        if (first_difference)
            return first_difference;
    }
    return *x == *y ? strcmp(a, b) : (guchar)*x - (guchar)*y;
}

/* Edits, a swap of neighbours being one, that turn one word into the other; case is free. */
static int edit_distance(const char *a, int a_length, const char *b, int b_length)
{
    int rows[3][LONGEST_SUGGESTED + 1];

    for (int j = 0; j <= b_length; j++)
        rows[0][j] = j;
    for (int i = 1; i <= a_length; i++) {
        int *row = rows[i % 3], *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];
        row[0] = i;
        for (int j = 1; j <= b_length; j++) {
            int differs = g_ascii_tolower(a[i - 1]) != g_ascii_tolower(b[j - 1]);
            row[j] = MIN(MIN(above[j], row[j - 1]) + 1, above[j - 1] + differs);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                row[j] = MIN(row[j], two_above[j - 2] + 1);
        }
    }
    return rows[a_length % 3][b_length];
}

char *text_suggest(const char *word, const GPtrArray *candidates)
{
    int length = strlen(word), best = length < 4 ? 1 : 2, count = 0;
    const char *nearest[MOST_SUGGESTIONS + 1] = {0};

    FOR_EACH (const char, candidate, candidates) {
        int other = strlen(candidate);
        if (length > LONGEST_SUGGESTED || other > LONGEST_SUGGESTED)
            continue;
        int distance = edit_distance(word, length, candidate, other);
        if (distance > 2 && length >= 4 && g_str_has_prefix(candidate, word))
            distance = 2;
        if (distance < best)
            best = distance, count = 0;
        nearest[count] = NULL;
        if (distance == best && count < MOST_SUGGESTIONS && !g_strv_contains(nearest, candidate))
            nearest[count++] = candidate;
    }
    GString *out = g_string_new(NULL);
    for (int i = 0; i < count; i++)
        g_string_append_printf(out, "%s%s%s",
                               i == 0           ? "; did you mean "
                               : i == count - 1 ? " or "
                                                : ", ",
                               nearest[i], i == count - 1 ? "?" : "");
    return g_string_free(out, false);
}

const char *text_plural(gint64 count)
{
    return count == 1 ? "" : "s";
}

const char *text_skip_bom(const char *text)
{
    return g_str_has_prefix(text, "\uFEFF") ? g_utf8_next_char(text) : text;
}
