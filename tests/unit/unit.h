/* cmocka, the headers it needs ahead of it, and the checks that several tests share. */
#pragma once

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "src/base/error.h"

/* cmocka 1.1.5 does not tell the analyzer that a failed check ends the test. */
#ifdef __clang_analyzer__
#undef assert_true
#undef assert_false
#undef assert_non_null
#define assert_true(condition) ((condition) ? (void)0 : __builtin_trap())
#define assert_false(condition) assert_true(!(condition))
#define assert_non_null(pointer) assert_true((pointer) != NULL)
#endif

/* cmocka's own comparison of doubles lets NAN pass for any number. */
#define assert_near(actual, expected) assert_true(fabs((actual) - (expected)) < 1e-9)

#define assert_contains(text, part) check_contains(text, part, __FILE__, __LINE__)

static inline void check_contains(const char *text, const char *part, const char *file, int line)
{
    if (text && strstr(text, part))
        return;
    print_error("\"%s\" lacks \"%s\"\n", text ? text : "(null)", part);
    _fail(file, line);
    g_assert_not_reached();
}

/* Checks a string that the caller owns, and frees it. */
#define assert_owned_string(actual, expected)                                                      \
    check_owned_string(actual, expected, __FILE__, __LINE__)

static inline void check_owned_string(char *actual, const char *expected, const char *file,
                                      int line)
{
    _assert_string_equal(actual ? actual : "(null)", expected, file, line);
    g_free(actual);
}
