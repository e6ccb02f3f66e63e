/* Makes sensor names unique within their owner. A name that is so already stays as the device gave
 * it. Namesakes all get the first of the styles below that tells them apart, so that the result
 * does not depend on the order in which the device lists them. */
#include <string.h>

#include "backends/redfish/map/candidate.h"
#include "backends/redfish/map/field.h"
#include "backends/redfish/map/link.h"
#include "src/base/collections.h"
#include "src/base/text.h"

enum {
    WITH_ALIAS = 1,  /* "Outlet A1 current" */
    WITH_FACET = 2,  /* "12V rail input voltage" */
    WITH_ID = 4,     /* "Temp (14)" */
    WITH_HOLDER = 8, /* "Mezz0 PCB Temperature" */
};

static const int styles[] = {
    WITH_ALIAS,           WITH_FACET,
    WITH_HOLDER,          WITH_HOLDER | WITH_FACET,
    WITH_ID | WITH_ALIAS, WITH_HOLDER | WITH_ID,
};

static char *id_of(const Candidate *candidate)
{
    json_t *item = candidate->gauge.item;

    if (!candidate->gauge.array) {
        g_autofree char *key = link_key(candidate->sensor->uri);
        return label_clean(link_leaf(key));
    }
    char *number = field_text(item, "SensorNumber");
    return number ? number : field_label(item, "MemberId");
}

static void append_facet(GString *name, const Candidate *candidate)
{
    g_autofree char *side = field_text(candidate->gauge.item, "PhysicalSubContext");

    if (side) {
        *side = g_ascii_tolower(*side);
        g_string_append_printf(name, " %s", side);
    }
    if (candidate->sensor->kind != SENSOR_OTHER)
        g_string_append_printf(name, " %s", sensor_kind_name(candidate->sensor->kind));
}

static char *styled_name(const Candidate *candidate, int style)
{
    if (style & WITH_ALIAS && candidate->alias)
        return g_strdup(candidate->alias);

    GString *name = g_string_new(candidate->name);
    g_autofree char *id = style & WITH_ID ? id_of(candidate) : NULL;
    const Unit *holder = candidate->holder;
    if (style & WITH_FACET)
        append_facet(name, candidate);
    if (id && g_str_has_prefix(id, candidate->name))
        g_string_assign(name, id);
    else if (id)
        g_string_append_printf(name, " (%s)", id);
    if (style & WITH_HOLDER && holder != candidate->owner && holder->asset) {
        g_string_prepend_c(name, ' ');
        g_string_prepend(name, holder->asset->label);
    }
    return g_string_free(name, false);
}

static char *owned_name(const Candidate *candidate, const char *name)
{
    return g_strdup_printf("%u %s", candidate->owner->index, name);
}

static bool give_name(GHashTable *taken, Candidate *candidate, const char *name)
{
    if (!g_hash_table_add(taken, owned_name(candidate, name)))
        return false;
    candidate->sensor->name = g_intern_string(name);
    return true;
}

static bool style_fits(GHashTable *taken, Candidate **group, guint count, int style)
{
    g_autoptr(GHashTable) tried = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    for (guint i = 0; i < count; i++) {
        g_autofree char *name = styled_name(group[i], style);
        char *key = owned_name(group[i], name);
        bool is_taken = g_hash_table_contains(taken, key);
        if (!g_hash_table_add(tried, key) || is_taken)
            return false;
    }
    return true;
}

static void name_group(GHashTable *taken, Candidate **group, guint count)
{
    for (size_t s = 0; s < G_N_ELEMENTS(styles); s++) {
        if (!style_fits(taken, group, count, styles[s]))
            continue;
        for (guint i = 0; i < count; i++) {
            g_autofree char *name = styled_name(group[i], styles[s]);
            give_name(taken, group[i], name);
        }
        return;
    }
    for (guint i = 0, number = 1; i < count; number++) {
        g_autofree char *name = g_strdup_printf("%s #%u", group[i]->name, number);
        i += give_name(taken, group[i], name);
    }
}

static int compare_names(const Candidate *a, const Candidate *b)
{
    if (a->owner != b->owner)
        return a->owner->index < b->owner->index ? -1 : 1;
    return strcmp(a->name, b->name);
}

static int compare_candidates(const void *left, const void *right)
{
    const Candidate *a = *(Candidate *const *)left;
    const Candidate *b = *(Candidate *const *)right;
    int order = compare_names(a, b);

    if (order == 0)
        order = text_compare_natural(a->sensor->uri, b->sensor->uri);
    return order ? order : text_compare_natural(a->sensor->locator, b->sensor->locator);
}

void candidates_assign_names(Candidates *candidates)
{
    g_autoptr(GHashTable) taken = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) kept = g_ptr_array_new();

    FOR_EACH (Candidate, candidate, candidates->all)
        if (candidate->sensor)
            g_ptr_array_add(kept, candidate);
    g_ptr_array_sort(kept, compare_candidates);
    Candidate **sorted = (Candidate **)kept->pdata;

    /* Names that need no change go first, so that no made-up name can take one. */
    for (int namesakes = 0; namesakes <= 1; namesakes++)
        for (guint start = 0, end = 0; start < kept->len; start = end) {
            while (end < kept->len && compare_names(sorted[start], sorted[end]) == 0)
                end++;
            if (!namesakes && end - start == 1)
                give_name(taken, sorted[start], sorted[start]->name);
            else if (namesakes && end - start > 1)
                name_group(taken, sorted + start, end - start);
        }
}
