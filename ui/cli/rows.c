#include "ui/cli/rows.h"

#include "src/base/collections.h"
#include "src/base/nodeset.h"
#include "src/base/text.h"

typedef struct {
    const char *target;
    json_t *row;
} Keyed;

static int compare_keyed(const void *a, const void *b)
{
    return text_compare_natural(((const Keyed *)a)->target, ((const Keyed *)b)->target);
}

static const char *text_at(const json_t *row, const char *key)
{
    const char *text = json_string_value(json_object_get(row, key));

    return text ? text : "";
}

void rows_sort(GPtrArray *rows, const Column *columns)
{
    g_autoptr(GArray) keyed = g_array_new(false, false, sizeof(Keyed));

    if (columns[0].kind != CELL_TARGET)
        return;
    FOR_EACH (json_t, row, rows)
        g_array_append_vals(keyed, &(Keyed){text_at(row, columns[0].key), row}, 1);
    g_array_sort(keyed, compare_keyed);
    for (guint i = 0; i < keyed->len; i++)
        rows->pdata[i] = g_array_index(keyed, Keyed, i).row;
}

static const char *target_key(const Column *columns)
{
    for (const Column *column = columns; column->key; column++)
        if (g_str_equal(column->key, "target"))
            return column->key;
    return columns[0].key;
}

static char *likeness(json_t *row, const Column *columns, const char *key, bool shown_only)
{
    g_autoptr(json_t) rest = json_copy(row);

    json_object_del(rest, key);
    for (const Column *column = columns; shown_only && column->key; column++)
        if (!column->title)
            json_object_del(rest, column->key);
    return json_dumps(rest, JSON_COMPACT | JSON_SORT_KEYS);
}

GPtrArray *rows_fold(const GPtrArray *rows, const Column *columns, bool shown_only)
{
    const char *key = target_key(columns);
    GPtrArray *folded = g_ptr_array_new_with_free_func((GDestroyNotify)json_decref);
    g_autoptr(GPtrArray) groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) by_likeness = g_hash_table_new_full(g_str_hash, g_str_equal, free, NULL);

    FOR_EACH (json_t, row, rows) {
        g_autofree char *alike = likeness(row, columns, key, shown_only);
        GPtrArray *targets = g_hash_table_lookup(by_likeness, alike);
        if (!targets) {
            targets = g_ptr_array_new();
            g_hash_table_insert(by_likeness, g_steal_pointer(&alike), targets);
            g_ptr_array_add(groups, targets);
            g_ptr_array_add(folded, json_copy(row));
        }
        g_ptr_array_add(targets, (char *)text_at(row, key));
    }
    for (guint i = 0; i < folded->len; i++) {
        g_autofree char *nodeset = nodeset_fold(groups->pdata[i]);
        json_object_set_new(folded->pdata[i], key, json_text(nodeset));
    }
    return folded;
}
