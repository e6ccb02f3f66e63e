#include "ui/console/ranking.h"

#include <math.h>
#include <stdlib.h>

#include "src/base/text.h"

static inline int compare(const Row *a, const Row *b, Order order)
{
    int sign;

    if (order.by_text) {
        if (!a->text != !b->text)
            return a->text ? -1 : 1;
        sign = a->text == b->text ? 0 : text_compare_natural(a->text, b->text);
    } else {
        sign = (a->number > b->number) - (a->number < b->number);
        if (!sign && !isnan(a->number) != !isnan(b->number))
            return isnan(a->number) ? 1 : -1;
    }
    if (sign)
        return order.descending ? -sign : sign;
    return (a->place > b->place) - (a->place < b->place);
}

static int compare_for_qsort(const void *a, const void *b, void *order)
{
    return compare(a, b, *(Order *)order);
}

/* A pivot from a small sorted sample, near the wanted rank and on the safe side of it. */
static Row choose_pivot(const Row *rows, int low, int high, int nth, Order order)
{
    Row sample[31];
    int span = MAX(high - low + 1, 1), size = span > 1000 ? (int)G_N_ELEMENTS(sample) : 1;

    for (int i = 0; i < size; i++)
        sample[i] = rows[low + (int)((guint64)(i + 1) * 2654435761U % span)];
    qsort_r(sample, size, sizeof(Row), compare_for_qsort, &order);
    int at = (gint64)(nth - low) * size / span;
    return sample[at < size / 2 ? at + 1 : at > size / 2 ? at - 1 : at];
}

/* Hoare's selection: moves every row that sorts before position nth in front of it. */
static void partition_at(Row *rows, int low, int high, int nth, Order order)
{
    while (low < nth && nth <= high) {
        Row pivot = choose_pivot(rows, low, high, nth, order);
        int left = low, right = high;
        while (left <= right) {
            while (compare(&rows[left], &pivot, order) < 0)
                left++;
            while (compare(&rows[right], &pivot, order) > 0)
                right--;
            if (left > right)
                break;
            Row moved = rows[left];
            rows[left++] = rows[right];
            rows[right--] = moved;
        }
        if (nth <= right)
            high = right;
        else
            low = left;
    }
}

void rows_arrange(Row *rows, int count, Order order, int from, int to)
{
    if (from >= to)
        return;
    /* The first cut discards the larger part. */
    if (to < count - from) {
        partition_at(rows, 0, count - 1, to, order);
        partition_at(rows, 0, to - 1, from, order);
    } else {
        partition_at(rows, 0, count - 1, from, order);
        partition_at(rows, from, count - 1, to, order);
    }
    qsort_r(rows + from, to - from, sizeof(Row), compare_for_qsort, &order);
}

int rows_rank(const Row *rows, int count, Order order, const Row *row)
{
    int rank = 0;

    for (int i = 0; i < count; i++)
        rank += compare(&rows[i], row, order) < 0;
    return rank;
}
