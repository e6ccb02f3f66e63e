#include "ui/cli/csv_output.h"

#include <csv.h>
#include <string.h>

#include "ui/cli/cell.h"

static char *field_text(const json_t *value)
{
    if (!value || json_is_null(value) || (json_is_array(value) && !json_array_size(value)))
        return g_strdup("");
    if (json_is_number(value) || json_is_boolean(value))
        return json_dumps(value, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));

    g_autofree char *text = cell_text(value);
    char first = text[strspn(text, " ")];
    return g_strconcat(first && strchr("=+-@", first) ? "'" : "", text, NULL);
}

void csv_output_header(FILE *out, const Column *columns)
{
    for (const Column *column = columns; column->key; column++)
        fprintf(out, "%s%c", column->key, column[1].key ? ',' : '\n');
}

void csv_output_row(FILE *out, const Column *columns, const json_t *row)
{
    for (const Column *column = columns; column->key; column++) {
        g_autofree char *text = field_text(json_object_get(row, column->key));
        if (strpbrk(text, ",;\""))
            csv_fwrite(out, text, strlen(text));
        else
            fputs(text, out);
        fputc(column[1].key ? ',' : '\n', out);
    }
}
