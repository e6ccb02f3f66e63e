/* Folding. Names that differ only in their numbers share a shape, and each number is a dimension.
 * Within a shape the last dimension folds first; then numbers whose tails folded to the same text
 * share brackets, so r1n[1-2] and r2n[1-2] become r[1-2]n[1-2]. That is one sort and a pass per
 * dimension. It does not always find the shortest text, which is a much harder problem. */
#include "src/base/nodeset.h"

#include <string.h>

#include "src/base/collections.h"

/* Numbers past this many stay plain text, which bounds the recursion whatever the name. */
#define MOST_DIMENSIONS 16

/* A run of digits inside a name. */
typedef struct {
    const char *digits;
    int length;
    guint64 value;
} Number;

typedef struct {
    const char *text;
    const char *shape; /* the text with "0" for each number; interned, so equal is identical */
    int dimensions;
    Number numbers[];
} Name;

/* The numbers of one dimension that are followed by the same folded text. */
typedef struct {
    char *tail;
    GPtrArray *numbers; /* of Number, in order */
} Branch;

static Name *name_new(const char *text, GString *scratch, GStringChunk *shapes)
{
    Number numbers[MOST_DIMENSIONS];
    int count = 0;

    g_string_truncate(scratch, 0);
    for (const char *at = text; *at;) {
        size_t digits = strspn(at, "0123456789"), length = MAX(digits, 1);
        if (digits && digits <= NODESET_MOST_DIGITS && count < MOST_DIMENSIONS) {
            numbers[count++] = (Number){at, digits, g_ascii_strtoull(at, NULL, 10)};
            g_string_append_c(scratch, '0');
        } else {
            g_string_append_len(scratch, at, length);
        }
        at += length;
    }

    Name *name = g_malloc(sizeof(Name) + count * sizeof(Number));
    name->text = text;
    name->shape = g_string_chunk_insert_const(shapes, scratch->str);
    name->dimensions = count;
    memcpy(name->numbers, numbers, count * sizeof(Number));
    return name;
}

/* Shorter first, as ClusterShell has it: 8, 9, 08, 09, 10. */
static int number_compare(const Number *a, const Number *b)
{
    if (a->length != b->length)
        return a->length - b->length;
    return (a->value > b->value) - (a->value < b->value);
}

static int name_compare(const void *a_slot, const void *b_slot)
{
    const Name *a = *(Name *const *)a_slot, *b = *(Name *const *)b_slot;
    int order = a->shape == b->shape ? 0 : strcmp(a->shape, b->shape);

    for (int i = 0; order == 0 && i < a->dimensions; i++)
        order = number_compare(&a->numbers[i], &b->numbers[i]);
    return order;
}

static bool number_is_padded(const Number *number)
{
    return number->length > 1 && number->digits[0] == '0';
}

static bool range_extends_to(const Number *first, const Number *last, const Number *next)
{
    if (next->value != last->value + 1)
        return false;
    return number_is_padded(first) ? next->length == first->length : !number_is_padded(next);
}

static void append_numbers(GString *out, const GPtrArray *numbers)
{
    const Number *const *all = (const Number *const *)numbers->pdata;

    if (numbers->len > 1)
        g_string_append_c(out, '[');
    for (guint first = 0, last = 0; first < numbers->len; first = ++last) {
        while (last + 1 < numbers->len && range_extends_to(all[first], all[last], all[last + 1]))
            last++;
        if (first > 0)
            g_string_append_c(out, ',');
        g_string_append_len(out, all[first]->digits, all[first]->length);
        if (last > first)
            g_string_append_len(g_string_append_c(out, '-'), all[last]->digits, all[last]->length);
    }
    if (numbers->len > 1)
        g_string_append_c(out, ']');
}

static void branch_free(void *data)
{
    Branch *branch = data;

    g_free(branch->tail);
    g_ptr_array_unref(branch->numbers);
    g_free(branch);
}

static GPtrArray *fold_tails(Name *const *names, guint count, int dimension);

/* The Branches of one dimension, in the order of their first numbers. */
static GPtrArray *find_branches(Name *const *names, guint count, int dimension)
{
    GPtrArray *branches = g_ptr_array_new_with_free_func(branch_free);
    g_autoptr(GHashTable) by_tail = g_hash_table_new(g_str_hash, g_str_equal);

    for (guint first = 0, end = 0; first < count; first = end) {
        Number *number = &names[first]->numbers[dimension];
        while (end < count && number_compare(number, &names[end]->numbers[dimension]) == 0)
            end++;
        g_autoptr(GPtrArray) tails = fold_tails(names + first, end - first, dimension + 1);
        FOR_EACH (const char, tail, tails) {
            Branch *branch = g_hash_table_lookup(by_tail, tail);
            if (!branch) {
                branch = g_new(Branch, 1);
                *branch = (Branch){g_strdup(tail), g_ptr_array_new()};
                g_ptr_array_add(branches, branch);
                g_hash_table_insert(by_tail, branch->tail, branch);
            }
            g_ptr_array_add(branch->numbers, number);
        }
    }
    return branches;
}

/* The names are sorted, of one shape, and agree in the numbers before `dimension`. Returns the
 * operands (char *) that their remainders fold to. */
static GPtrArray *fold_tails(Name *const *names, guint count, int dimension)
{
    const Name *model = names[0];
    const Number *before = dimension ? &model->numbers[dimension - 1] : NULL;
    const char *text = before ? before->digits + before->length : model->text;
    GPtrArray *tails = g_ptr_array_new_with_free_func(g_free);

    if (count == 1 || dimension == model->dimensions) {
        g_ptr_array_add(tails, g_strdup(text));
        return tails;
    }
    g_autoptr(GPtrArray) branches = find_branches(names, count, dimension);
    FOR_EACH (const Branch, branch, branches) {
        GString *tail = g_string_new_len(text, model->numbers[dimension].digits - text);
        append_numbers(tail, branch->numbers);
        g_ptr_array_add(tails, g_string_free(g_string_append(tail, branch->tail), false));
    }
    return tails;
}

char *nodeset_fold(const GPtrArray *names)
{
    g_autoptr(GStringChunk) shapes = g_string_chunk_new(256);
    g_autoptr(GString) scratch = g_string_new(NULL);
    g_autoptr(GPtrArray) sorted = g_ptr_array_new_full(names->len, g_free);

    FOR_EACH (const char, text, names)
        g_ptr_array_add(sorted, name_new(text, scratch, shapes));
    g_ptr_array_sort(sorted, name_compare);

    Name *const *all = (Name *const *)sorted->pdata;
    GString *out = g_string_new(NULL);
    for (guint first = 0, end = 0; first < sorted->len; first = end) {
        while (end < sorted->len && all[end]->shape == all[first]->shape)
            end++;
        g_autoptr(GPtrArray) operands = fold_tails(all + first, end - first, 0);
        FOR_EACH (const char, operand, operands)
            g_string_append(g_string_append(out, out->len ? "," : ""), operand);
    }
    return g_string_free(out, false);
}
