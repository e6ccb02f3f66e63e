#include "src/model/name.h"

#include <string.h>

#include "src/base/error.h"

#define NAME_CHARACTERS G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "._-"
#define LONGEST_NAME 128
#define LONGEST_LABEL 64

bool name_check(const char *name, const char *what, GError **error)
{
    if (strlen(name) > LONGEST_NAME)
        return error_set(error, ERR_BAD_VALUE, "a %s has at most %d characters", what,
                         LONGEST_NAME);
    if (!g_ascii_isalnum(name[0]) || name[strspn(name, NAME_CHARACTERS)])
        return error_set(error, ERR_BAD_VALUE,
                         "\"%s\" cannot be a %s: start with a letter or a digit, and use only "
                         "those, \".\", \"_\" and \"-\"",
                         name, what);
    if (g_str_equal(name, "all"))
        return error_set(error, ERR_BAD_VALUE, "\"all\" stands for everything, so it is no %s",
                         what);
    return true;
}

char *name_from_label(const char *endpoint, const char *label)
{
    g_autofree char *usable = g_strndup(label, LONGEST_LABEL);

    return g_strconcat(endpoint, "-", g_strcanon(usable, NAME_CHARACTERS, '_'), NULL);
}
