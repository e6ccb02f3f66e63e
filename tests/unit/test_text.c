#include "src/base/text.h"

#include "tests/unit/unit.h"

#define REPLACED "\uFFFD"

static void keeps_escapes_off_the_terminal(void **state)
{
    static const char right_to_left_override[] = {'\xe2', '\x80', '\xae', 'x', '\0'};

    assert_owned_string(text_printable("Inlet 21 °C 温度"), "Inlet 21 °C 温度");
    assert_owned_string(text_printable("a\tb\r\nc"), "a b  c");
    assert_owned_string(text_printable("\033[2J\177"), REPLACED "[2J" REPLACED);
    assert_owned_string(text_printable("\xc2\x9bK"), REPLACED "K");
    assert_owned_string(text_printable(right_to_left_override), REPLACED "x");
    assert_owned_string(text_printable("x\xff"), "x" REPLACED);
}

static void measures_columns(void **state)
{
    assert_int_equal(text_width(""), 0);
    assert_int_equal(text_width("21 °C"), 5);
    assert_int_equal(text_width("温度"), 4);
    assert_int_equal(text_width("e\u0301"), 1);
}

static void orders_numbers_by_value(void **state)
{
    static const char *const sorted[] = {
        "",
        "n",
        "n0",
        "n01",
        "n1",
        "n1a",
        "n2",
        "n09",
        "n010",
        "n10",
        "n10-2",
        "n10-10",
        "n99999999999999999999998",
        "n99999999999999999999999",
        "na",
        "r2n10",
        "r10n2",
    };

    for (size_t i = 0; i < G_N_ELEMENTS(sorted); i++)
        for (size_t j = 0; j < G_N_ELEMENTS(sorted); j++) {
            int order = text_compare_natural(sorted[i], sorted[j]);
            assert_int_equal((order > 0) - (order < 0), (i > j) - (i < j));
        }
}

static char *suggest(const char *word, const char *list)
{
    g_auto(GStrv) words = g_strsplit(list, " ", -1);
    g_autoptr(GPtrArray) candidates = g_ptr_array_new();

    for (char **at = words; *at; at++)
        g_ptr_array_add(candidates, *at);
    return text_suggest(word, candidates);
}

static void suggests_only_the_nearest(void **state)
{
    g_autofree char *long_word = g_strnfill(500, 'x');

    assert_owned_string(suggest("pwoer", "sensors lower power"), "; did you mean power?");
    assert_owned_string(suggest("R1N01", "r1n02 r1n01"), "; did you mean r1n01?");
    assert_owned_string(suggest("disc", "discover journal"), "; did you mean discover?");
    assert_owned_string(suggest("n5", "n1 n1 n2"), "; did you mean n1 or n2?");
    assert_owned_string(suggest("n5", "n1 n2 n3 n4"), "; did you mean n1, n2 or n3?");
    assert_owned_string(suggest("xy", "ls tag"), "");
    assert_owned_string(suggest("power", ""), "");
    assert_owned_string(suggest(long_word, "power"), "");
    assert_owned_string(suggest("power", long_word), "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(keeps_escapes_off_the_terminal),
        cmocka_unit_test(measures_columns),
        cmocka_unit_test(orders_numbers_by_value),
        cmocka_unit_test(suggests_only_the_nearest),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
