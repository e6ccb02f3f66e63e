/* A service with both sensor models shows many sensors twice, and nothing in the standard ties the
 * two together. Each of the keys below pairs what those before it left. Of a pair the element of
 * Thermal or Power is kept, because one request reads all of those. */
#include <string.h>

#include "backends/redfish/map/candidate.h"
#include "backends/redfish/map/field.h"
#include "backends/redfish/map/link.h"
#include "src/base/collections.h"

/* NULL for a candidate that cannot be paired this way. */
typedef char *(*TwinKey)(const Candidate *candidate);

static bool is_element(const Candidate *candidate)
{
    return candidate->gauge.field->shape == SHAPE_ELEMENT;
}

static char *key_by_link(const Candidate *candidate)
{
    json_t *item = candidate->gauge.item;
    const char *link = link_of(field_at(item, "DataSourceUri"));

    if (!is_element(candidate))
        return link_key(candidate->sensor->uri);
    if (!link)
        link = link_of(item);
    return link ? link_key(link) : NULL;
}

/* Splits "CPU#1_Temp" into cpu, 1, temp. */
static GStrv words_of(const char *name)
{
    g_autoptr(GString) spaced = g_string_new(NULL);

    for (const char *at = name; *at; at++) {
        if (at > name && g_ascii_isdigit(*at) != g_ascii_isdigit(at[-1]))
            g_string_append_c(spaced, ' ');
        bool is_mark = g_ascii_ispunct(*at) && *at != '-' && *at != '+';
        g_string_append_c(spaced, is_mark ? ' ' : g_ascii_tolower(*at));
    }
    return g_strsplit(spaced->str, " ", -1);
}

/* The name without the words that only restate the kind. */
static char *essence(const Candidate *candidate, const char *direction)
{
    static const char *const filler[] = {"temp",    "temperature", "voltage", "volt",
                                         "reading", "sensor",      "speed",   "tach",
                                         "for",     "the",         NULL};
    g_auto(GStrv) words = words_of(candidate->name);
    GString *key = g_string_new(NULL);

    for (char **word = words; *word; word++) {
        if (g_str_equal(*word, "input") || g_str_equal(*word, "output"))
            direction = *word;
        else if (**word && !g_strv_contains(filler, *word))
            g_string_append_printf(key, "%s ", *word);
    }
    g_string_append(key, direction);
    return g_string_free(g_string_ascii_down(key), false);
}

static char *key_by_name(const Candidate *candidate)
{
    return essence(candidate, "");
}

static char *key_by_name_and_side(const Candidate *candidate)
{
    return essence(candidate, field_word(candidate->gauge.item, "PhysicalSubContext"));
}

static char *key_by_number(const Candidate *candidate)
{
    g_autofree char *number = field_text(candidate->gauge.item, "SensorNumber");

    return g_strcmp0(number, "255") == 0 ? NULL : g_steal_pointer(&number);
}

/* "Chassis Intake" and "Front Panel Intake" are one place, as are "CPU1" and "Processor 1". */
static char *key_by_place(const Candidate *candidate)
{
    json_t *item = candidate->gauge.item;

    if (candidate->sensor->kind != SENSOR_TEMPERATURE ||
        !field_is_any(item, "PhysicalContext", WORDS("Intake", "Exhaust", "CPU")))
        return NULL;
    GString *key = g_string_new(field_word(item, "PhysicalContext"));
    for (const char *at = candidate->name; *at; at++)
        if (g_ascii_isdigit(*at))
            g_string_append_c(key, *at);
    return g_string_free(key, false);
}

static char *key_by_total(const Candidate *candidate)
{
    return candidate->figure >= FIGURE_BY_NAME ? g_strdup("") : NULL;
}

static char *key_by_likely_total(const Candidate *candidate)
{
    return candidate->figure >= FIGURE_BY_CONTEXT ? g_strdup("") : NULL;
}

static void keep_one(Candidate *element, Candidate *member)
{
    bool only_member_reads =
        isnan(element->value) && (!isnan(member->value) || field_is_absent(member->gauge.item));
    Candidate *kept = only_member_reads ? member : element;
    Candidate *dropped = only_member_reads ? element : member;
    Thresholds *limits = &kept->sensor->thresholds;

    if (isnan(thresholds_margin(limits, 0)) && kept->sensor->unit == dropped->sensor->unit)
        *limits = dropped->sensor->thresholds;
    kept->figure = MAX(kept->figure, dropped->figure);
    candidate_drop(dropped);
}

/* A Sensor that states neither type nor unit may be the twin of an element of any kind. */
static Candidate *take_twin(GPtrArray *elements, const Candidate *member)
{
    for (guint i = 0; elements && i < elements->len; i++) {
        const Candidate *element = elements->pdata[i];
        if (element->sensor->kind == member->sensor->kind || !member->sensor->unit)
            return g_ptr_array_steal_index(elements, i);
    }
    return NULL;
}

static char *scoped_key(const Candidate *candidate, TwinKey key_of)
{
    g_autofree char *key = key_of(candidate);

    return key ? g_strdup_printf("%u %s", candidate->holder->index, key) : NULL;
}

static void pair_by(const GPtrArray *all, GHashTable *single, TwinKey key_of)
{
    g_autoptr(GHashTable) elements =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);

    FOR_EACH (Candidate, element, all) {
        if (!is_element(element) || !g_hash_table_contains(single, element))
            continue;
        g_autofree char *key = scoped_key(element, key_of);
        if (key && !g_hash_table_contains(elements, key))
            g_hash_table_insert(elements, g_strdup(key), g_ptr_array_new());
        if (key)
            g_ptr_array_add(g_hash_table_lookup(elements, key), element);
    }
    FOR_EACH (Candidate, member, all) {
        if (is_element(member) || !g_hash_table_contains(single, member))
            continue;
        g_autofree char *key = scoped_key(member, key_of);
        Candidate *element = key ? take_twin(g_hash_table_lookup(elements, key), member) : NULL;
        if (!element)
            continue;
        g_hash_table_remove(single, element);
        g_hash_table_remove(single, member);
        keep_one(element, member);
    }
}

typedef struct {
    int elements, members;
    bool any_paired;
} FanCount;

/* Either model lists all fans, so where no names agree the shorter list is a repeat. */
static void drop_repeated_fans(const Candidates *candidates, GHashTable *single)
{
    g_autofree FanCount *counts = g_new0(FanCount, candidates->layout->units->len);

    FOR_EACH (const Candidate, fan, candidates->all) {
        if (!fan->sensor || fan->sensor->kind != SENSOR_FAN || fan->scope == SCOPE_SUPPLY)
            continue;
        FanCount *count = &counts[fan->holder->index];
        count->any_paired |= !g_hash_table_contains(single, fan);
        *(is_element(fan) ? &count->elements : &count->members) += 1;
    }
    FOR_EACH (Candidate, fan, candidates->all) {
        if (!fan->sensor || fan->sensor->kind != SENSOR_FAN || fan->scope == SCOPE_SUPPLY)
            continue;
        const FanCount *count = &counts[fan->holder->index];
        if (!count->any_paired && is_element(fan) == (count->elements < count->members))
            candidate_drop(fan);
    }
}

static void drop_between_models(const Candidates *candidates)
{
    static const TwinKey keys[] = {key_by_link,        key_by_name_and_side, key_by_name,
                                   key_by_number,      key_by_place,         key_by_total,
                                   key_by_likely_total};
    g_autoptr(GHashTable) single = g_hash_table_new(NULL, NULL);
    guint elements = 0, members = 0;

    FOR_EACH (Candidate, candidate, candidates->all) {
        elements += is_element(candidate);
        members += candidate->gauge.field->shape == SHAPE_SENSOR;
        if (is_element(candidate) || candidate->gauge.field->shape == SHAPE_SENSOR)
            g_hash_table_add(single, candidate);
    }
    if (elements == 0 || members == 0)
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        pair_by(candidates->all, single, keys[i]);
    drop_repeated_fans(candidates, single);
}

static char *held_name(const Unit *holder, const Candidate *candidate)
{
    return g_strdup_printf("%u %d %s", holder->index, candidate->sensor->kind, candidate->name);
}

static bool is_named_outside(const Candidate *candidate, GHashTable *names)
{
    const Unit *holder = candidate->holder;

    if (!candidate->sensor || !holder->parent || holder->parent->owner != holder->owner ||
        !unit_is_piece(holder))
        return false;
    g_autofree char *name = held_name(holder->parent, candidate);
    return g_hash_table_contains(names, name);
}

/* A server may list its sensors on its chassis and again on a board in it. A name or two in common
 * prove nothing, since any board may have its own "Temp". */
static void drop_between_chassis(const Candidates *candidates)
{
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autofree int *in_common = g_new0(int, candidates->layout->units->len);

    FOR_EACH (const Candidate, candidate, candidates->all)
        if (candidate->sensor)
            g_hash_table_add(names, held_name(candidate->holder, candidate));
    FOR_EACH (const Candidate, candidate, candidates->all)
        in_common[candidate->holder->index] += is_named_outside(candidate, names);
    FOR_EACH (Candidate, candidate, candidates->all)
        if (in_common[candidate->holder->index] > 2 && is_named_outside(candidate, names))
            candidate_drop(candidate);
}

void candidates_drop_twins(Candidates *candidates)
{
    drop_between_models(candidates);
    drop_between_chassis(candidates);
}
