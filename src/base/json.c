#include "src/base/json.h"

#include <math.h>

#include "src/base/collections.h"
#include "src/base/units.h"

#define LARGEST_EXACT_INTEGER 9e15

json_t *json_text(const char *text)
{
    if (!text)
        return json_null();
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_string_nocheck(valid);
}

json_t *json_figure(double number)
{
    if (!isfinite(number))
        return json_null();
    bool is_whole = number == floor(number) && fabs(number) < LARGEST_EXACT_INTEGER;
    return is_whole ? json_integer((json_int_t)number) : json_real(number);
}

json_t *json_count(gint64 count)
{
    return count ? json_integer(count) : json_null();
}

json_t *json_time(gint64 unix_us)
{
    g_autofree char *text = unix_us ? time_format_utc(unix_us) : NULL;

    return json_text(text);
}

json_t *json_texts(const GPtrArray *strings)
{
    json_t *array = json_array();

    if (strings)
        FOR_EACH (const char, text, strings)
            json_array_append_new(array, json_text(text));
    return array;
}
