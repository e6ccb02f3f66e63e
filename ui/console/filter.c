#include "ui/console/filter.h"

#include <string.h>

#include "src/base/collections.h"
#include "src/base/nodeset.h"

#define MOST_WORDS 16
#define MEMO_BITS 10

typedef struct {
    const char *text;
    GPtrArray *names; /* of a nodeset; owns the keys of the set */
    GHashTable *set;
} Word;

struct Filter {
    char *text;
    GStrv parts;
    Word words[MOST_WORDS];
    int count;
    FilterHits wanted;
    bool has_tags;
    struct {
        const char *field;
        FilterHits hits;
    } memo[1 << MEMO_BITS];
};

static void add_word(Filter *filter, const char *text)
{
    bool inverts = *text == '!';
    Word word = {text + inverts};

    if (!*word.text || g_str_equal(word.text, "@") || filter->count == MOST_WORDS)
        return;
    if (strchr(word.text, '[') && (word.names = nodeset_expand(word.text, NULL))) {
        word.set = g_hash_table_new(g_str_hash, g_str_equal);
        FOR_EACH (char, name, word.names)
            g_hash_table_add(word.set, name);
    }
    filter->has_tags |= *word.text == '@';
    filter->wanted |= (FilterHits)!inverts << filter->count;
    filter->words[filter->count++] = word;
}

Filter *filter_new(const char *text)
{
    if (!text[strspn(text, " ")])
        return NULL;
    Filter *filter = g_new0(Filter, 1);
    filter->text = g_strdup(text);
    filter->parts = g_strsplit(text, " ", -1);
    for (char **part = filter->parts; *part; part++)
        add_word(filter, *part);
    return filter;
}

void filter_free(Filter *filter)
{
    if (!filter)
        return;
    for (int i = 0; i < filter->count; i++) {
        g_clear_pointer(&filter->words[i].set, g_hash_table_unref);
        g_clear_pointer(&filter->words[i].names, g_ptr_array_unref);
    }
    g_strfreev(filter->parts);
    g_free(filter->text);
    g_free(filter);
}

const char *filter_text(const Filter *filter)
{
    return filter ? filter->text : "";
}

void filter_begin(Filter *filter)
{
    if (filter)
        memset(filter->memo, 0, sizeof filter->memo);
}

static int lower(char c)
{
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

/* For fields this short, strcasestr spends most of its time setting up. */
static bool contains(const char *field, const char *word)
{
    for (; *field; field++) {
        size_t same = 0;
        while (word[same] && lower(field[same]) == lower(word[same]))
            same++;
        if (!word[same])
            return true;
    }
    return false;
}

FilterHits filter_scan(Filter *filter, const char *field)
{
    size_t slot = (guint64)(guintptr)field * 0x9e3779b97f4a7c15U >> (64 - MEMO_BITS);
    FilterHits hits = 0;

    if (!field)
        return 0;
    if (filter->memo[slot].field == field)
        return filter->memo[slot].hits;
    for (int i = 0; i < filter->count; i++) {
        const Word *word = &filter->words[i];
        if (word->set ? g_hash_table_contains(word->set, field) : contains(field, word->text))
            hits |= 1U << i;
    }
    filter->memo[slot].field = field;
    return filter->memo[slot].hits = hits;
}

FilterHits filter_scan_tags(const Filter *filter, const GPtrArray *tags)
{
    FilterHits hits = 0;

    for (int i = 0; tags && i < filter->count; i++)
        if (filter->words[i].text[0] == '@')
            FOR_EACH (const char, tag, tags)
                hits |= (FilterHits)g_str_equal(tag, filter->words[i].text + 1) << i;
    return hits;
}

bool filter_accepts(const Filter *filter, FilterHits hits)
{
    return hits == filter->wanted;
}

bool filter_has_tags(const Filter *filter)
{
    return filter->has_tags;
}

bool filter_is_decided(const Filter *filter, FilterHits hits)
{
    return hits & ~filter->wanted || hits == (1U << filter->count) - 1;
}
