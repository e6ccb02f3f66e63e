#pragma once

#include <glib.h>

/* Runs the following statement for each `Type *item` of a GPtrArray that holds no NULL. */
/* NOLINTBEGIN(bugprone-macro-parentheses): a type and a declared name take no parentheses. */
#define FOR_EACH(Type, item, array)                                                                \
    for (Type *item = NULL, **item##_at = (Type **)(array)->pdata,                                 \
              **item##_end = item##_at ? item##_at + (array)->len : NULL;                          \
         item##_at != item##_end && (item = *item##_at); item##_at++)
/* NOLINTEND(bugprone-macro-parentheses) */
