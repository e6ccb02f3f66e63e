#include "ui/cli/cell.h"

#include <math.h>
#include <string.h>

#include "src/base/text.h"

static char *number_text(double number)
{
    double size = fabs(number);
    char *text = g_strdup_printf("%.*f",
                                 size >= 1000  ? 0
                                 : size >= 100 ? 1
                                 : size >= 10  ? 2
                                               : 3,
                                 number);
    char *end = text + strlen(text);

    while (strchr(text, '.') && (end[-1] == '0' || end[-1] == '.'))
        *--end = '\0';
    return text;
}

static char *list_text(const json_t *list)
{
    GString *text = g_string_new(json_array_size(list) ? "" : "-");

    for (size_t i = 0; i < json_array_size(list); i++) {
        g_autofree char *element = cell_text(json_array_get(list, i));
        g_string_append_printf(text, "%s%s", i ? "," : "", element);
    }
    return g_string_free(text, false);
}

char *cell_text(const json_t *value)
{
    if (!value || json_is_null(value))
        return g_strdup("-");
    if (json_is_string(value))
        return text_printable(json_string_value(value));
    if (json_is_boolean(value))
        return g_strdup(json_is_true(value) ? "yes" : "no");
    if (json_is_number(value))
        return number_text(json_number_value(value));
    if (json_is_array(value))
        return list_text(value);
    return json_dumps(value, JSON_COMPACT | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15));
}
