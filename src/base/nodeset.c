/* Parsing and expanding. The whole text is read and counted before the first name is made, so that
 * n[1-999999999999] costs no more than any other mistake. */
#include "src/base/nodeset.h"

#include <string.h>

#include "src/base/collections.h"
#include "src/base/error.h"
#include "src/base/text.h"

#define OPERATORS ",!&^"
#define SPACES " \t\n\v\f\r"
#define DIGITS "0123456789"
#define LONGEST_WORD 512
#define QUOTED_EACH_SIDE 40

typedef struct {
    guint64 first, last, step;
    int width; /* zeros pad a shorter number to this */
} Range;

/* Plain text and the brackets after it: "r[1-3]" or "n[01-40]". */
typedef struct {
    const char *text;
    size_t length;
    GArray *ranges; /* of Range; NULL for the text that ends an operand */
} Piece;

typedef struct {
    NodesetOperator op;
    GArray *pieces; /* of Piece */
} Operand;

typedef struct {
    const char *text, *at;
    guint64 words; /* in the operands so far */
    GError **error;
} Parser;

/* Quotes the text, or the part of a long one around the mistake. Returns false. */
G_GNUC_PRINTF(3, 4)
static bool parser_fail(const Parser *parser, const char *where, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    g_autofree char *reason = g_strdup_vprintf(format, args);
    va_end(args);

    const char *from = where - MIN(where - parser->text, QUOTED_EACH_SIDE);
    const char *to = where + strnlen(where, QUOTED_EACH_SIDE);
    g_autofree char *message = g_strdup_printf(
        "bad nodeset \"%s%.*s%s\" at column %td: %s", from > parser->text ? "..." : "",
        (int)(to - from), from, *to ? "..." : "", where - parser->text + 1, reason);
    g_autofree char *printable = text_printable(message);
    error_set(parser->error, ERR_BAD_NODESET, "%s", printable);
    return false;
}

static bool parser_fail_too_many(const Parser *parser, const char *where)
{
    return parser_fail(parser, where, "that makes more than %d names", NODESET_MOST_NAMES);
}

static void skip_spaces(Parser *parser)
{
    parser->at += strspn(parser->at, SPACES);
}

static bool take(Parser *parser, char c)
{
    if (*parser->at != c)
        return false;
    parser->at++;
    skip_spaces(parser);
    return true;
}

typedef struct {
    guint64 value;
    int digits;
    bool is_padded;
} Number;

static bool parse_number(Parser *parser, Number *ret)
{
    size_t digits = strspn(parser->at, DIGITS);

    if (digits == 0)
        return parser_fail(parser, parser->at, "expected a number, as in [1-4,7,10-20/2]");
    if (digits > NODESET_MOST_DIGITS)
        return parser_fail(parser, parser->at, "a number in brackets has at most %d digits",
                           NODESET_MOST_DIGITS);
    *ret = (Number){.value = g_ascii_strtoull(parser->at, NULL, 10),
                    .digits = digits,
                    .is_padded = digits > 1 && *parser->at == '0'};
    parser->at += digits;
    skip_spaces(parser);
    return true;
}

static bool parse_range(Parser *parser, bool follows_digit, Range *ret)
{
    const char *start = parser->at;
    Number first = {0}, step = {.value = 1};

    if (!parse_number(parser, &first))
        return false;
    Number last = first;
    if (take(parser, '-') &&
        (!parse_number(parser, &last) || (take(parser, '/') && !parse_number(parser, &step))))
        return false;

    if (last.value < first.value)
        return parser_fail(parser, start, "the range runs backwards");
    if (step.value == 0)
        return parser_fail(parser, start, "the step of a range cannot be 0");
    if (first.digits != last.digits && (first.is_padded || last.is_padded))
        return parser_fail(parser, start,
                           "both ends of a padded range need as many digits, as in [001-100]");
    /* n1[8-12] is 95 nodes to ClusterShell and 5 to pdsh: no guess is safe ahead of a power-off. */
    if (first.digits != last.digits && follows_digit)
        return parser_fail(parser, start,
                           "the range is ambiguous after a digit; put the whole numbers inside "
                           "the brackets");
    *ret = (Range){first.value, last.value, step.value, first.digits};
    return true;
}

/* Reads "[...]" into the piece, and multiplies *words by the count of its numbers. */
static bool parse_brackets(Parser *parser, Piece *piece, guint64 *words, size_t *word_length)
{
    const char *open = parser->at;
    bool follows_digit = piece->length && g_ascii_isdigit(open[-1]);
    guint64 count = 0;
    int widest = 0;

    if (open[1 + strcspn(open + 1, "[]")] != ']')
        return parser_fail(parser, open, "the \"[\" is never closed");
    take(parser, '[');
    do {
        Range range = {.step = 1};
        if (!parse_range(parser, follows_digit, &range))
            return false;
        count += (range.last - range.first) / range.step + 1;
        if (count > NODESET_MOST_NAMES || count * *words > NODESET_MOST_NAMES)
            return parser_fail_too_many(parser, open);
        widest = MAX(widest, range.width);
        g_array_append_val(piece->ranges, range);
    } while (take(parser, ','));
    if (*parser->at != ']')
        return parser_fail(parser, parser->at, "expected \",\" or \"]\", as in [1-4,7,10-20/2]");
    parser->at++;
    if (*parser->at == '[')
        return parser_fail(parser, parser->at, "two pairs of brackets need text between them");
    *words *= count;
    *word_length += widest;
    return true;
}

static bool parse_operand(Parser *parser, GArray *pieces)
{
    const char *start = parser->at;
    guint64 words = 1;
    size_t word_length = 0;
    Piece piece;

    do {
        piece = (Piece){parser->at, strcspn(parser->at, "[]" OPERATORS SPACES), NULL};
        parser->at += piece.length;
        word_length += piece.length;
        if (*parser->at == '[')
            piece.ranges = g_array_new(false, false, sizeof(Range));
        g_array_append_val(pieces, piece);
        if (piece.ranges && !parse_brackets(parser, &piece, &words, &word_length))
            return false;
        if (word_length > LONGEST_WORD)
            return parser_fail(parser, start, "a name has at most %d characters", LONGEST_WORD);
    } while (piece.ranges);

    if (*parser->at == ']')
        return parser_fail(parser, parser->at, "the \"]\" closes no \"[\"");
    if (parser->at == start && *start)
        return parser_fail(parser, start, "expected a name before the \"%c\"", *start);
    if (parser->at == start)
        return parser_fail(parser, start, "expected a name");
    if (*start == '@' && parser->at == start + 1)
        return parser_fail(parser, start, "expected the name of a group after the \"@\"");
    parser->words += words;
    return parser->words <= NODESET_MOST_NAMES || parser_fail_too_many(parser, start);
}

static void piece_clear(void *data)
{
    Piece *piece = data;

    g_clear_pointer(&piece->ranges, g_array_unref);
}

static void operand_clear(void *data)
{
    g_array_unref(((Operand *)data)->pieces);
}

static GArray *parse_operands(const char *text, GError **error)
{
    Parser parser = {.text = text, .at = text, .error = error};
    g_autoptr(GArray) operands = g_array_new(false, false, sizeof(Operand));
    NodesetOperator op = NODESET_UNION;

    g_array_set_clear_func(operands, operand_clear);
    for (;;) {
        Operand operand = {op, g_array_new(false, false, sizeof(Piece))};
        g_array_set_clear_func(operand.pieces, piece_clear);
        g_array_append_val(operands, operand);
        skip_spaces(&parser);
        if (!parse_operand(&parser, operand.pieces))
            return NULL;
        skip_spaces(&parser);
        if (!*parser.at)
            return g_steal_pointer(&operands);
        op = strchr(OPERATORS, *parser.at) ? (NodesetOperator)*parser.at++ : NODESET_UNION;
    }
}

/* Adds every word that starts with `word` and goes on with this piece and those after it. */
static void expand_pieces(const Piece *piece, GString *word, GPtrArray *words)
{
    g_string_append_len(word, piece->text, piece->length);
    if (!piece->ranges) {
        g_ptr_array_add(words, g_strndup(word->str, word->len));
        return;
    }
    size_t stem = word->len;
    for (guint i = 0; i < piece->ranges->len; i++) {
        const Range *range = &g_array_index(piece->ranges, Range, i);
        for (guint64 value = range->first; value <= range->last; value += range->step) {
            char digits[NODESET_MOST_DIGITS + 1];
            g_snprintf(digits, sizeof digits, "%0*" G_GUINT64_FORMAT, range->width, value);
            g_string_append(g_string_truncate(word, stem), digits);
            expand_pieces(piece + 1, word, words);
        }
    }
}

static void term_free(void *data)
{
    NodesetTerm *term = data;

    g_ptr_array_unref(term->words);
    g_free(term);
}

GPtrArray *nodeset_parse(const char *text, GError **error)
{
    g_autoptr(GArray) operands = parse_operands(text, error);
    if (!operands)
        return NULL;

    GPtrArray *terms = g_ptr_array_new_full(operands->len, term_free);
    g_autoptr(GString) word = g_string_new(NULL);
    for (guint i = 0; i < operands->len; i++) {
        const Operand *operand = &g_array_index(operands, Operand, i);
        NodesetTerm *term = g_new(NodesetTerm, 1);
        *term = (NodesetTerm){operand->op, g_ptr_array_new_with_free_func(g_free)};
        expand_pieces(&g_array_index(operand->pieces, Piece, 0), g_string_truncate(word, 0),
                      term->words);
        g_ptr_array_add(terms, term);
    }
    return terms;
}

static gboolean is_absent_from(void *word, void *value, void *set)
{
    return !g_hash_table_contains(set, word);
}

static void apply_term(GHashTable *result, const NodesetTerm *term)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);

    FOR_EACH (char, word, term->words) {
        switch (term->op) {
        case NODESET_UNION:
            g_hash_table_add(result, word);
            break;
        case NODESET_DIFFERENCE:
            g_hash_table_remove(result, word);
            break;
        case NODESET_INTERSECTION:
            g_hash_table_add(seen, word);
            break;
        case NODESET_XOR:
            /* n[1,1] holds n1 once, so it must not toggle it twice. */
            if (g_hash_table_add(seen, word) && !g_hash_table_remove(result, word))
                g_hash_table_add(result, word);
            break;
        }
    }
    if (term->op == NODESET_INTERSECTION)
        g_hash_table_foreach_remove(result, is_absent_from, seen);
}

GPtrArray *nodeset_expand(const char *text, GError **error)
{
    g_autoptr(GPtrArray) terms = nodeset_parse(text, error);
    if (!terms)
        return NULL;

    g_autoptr(GHashTable) result = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH (const NodesetTerm, term, terms) {
        const char *first = term->words->pdata[0];
        if (*first == '@') {
            g_autofree char *group = text_printable(first);
            error_set(error, ERR_BAD_NODESET, "only names can be used here, not the group \"%s\"",
                      group);
            return NULL;
        }
        apply_term(result, term);
    }

    GPtrArray *names = g_ptr_array_new_full(g_hash_table_size(result), g_free);
    FOR_EACH (const NodesetTerm, term, terms)
        FOR_EACH (const char, word, term->words)
            if (g_hash_table_remove(result, word))
                g_ptr_array_add(names, g_strdup(word));
    return names;
}
