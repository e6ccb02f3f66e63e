/* Lets a script call the nodeset library. Each line of input is a request and gets one line back:
 *
 *     expand NODESET   ->   NAME NAME...   or   error: MESSAGE
 *     fold NAME...     ->   NODESET
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "src/base/nodeset.h"

static char *expand(const char *nodeset)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) names = nodeset_expand(nodeset, &error);

    if (!names)
        return g_strconcat("error: ", error->message, NULL);
    g_ptr_array_add(names, NULL);
    return g_strjoinv(" ", (char **)names->pdata);
}

static char *fold(const char *list)
{
    g_auto(GStrv) words = g_strsplit(list, " ", -1);
    g_autoptr(GPtrArray) names = g_ptr_array_new();

    for (char **word = words; *word; word++)
        g_ptr_array_add(names, *word);
    return nodeset_fold(names);
}

int main(void)
{
    g_autofree char *line = NULL;
    size_t size = 0;

    while (getline(&line, &size, stdin) > 0) {
        line[strcspn(line, "\n")] = '\0';
        g_autofree char *answer = NULL;
        if (g_str_has_prefix(line, "expand "))
            answer = expand(line + strlen("expand "));
        else if (g_str_has_prefix(line, "fold "))
            answer = fold(line + strlen("fold "));
        else
            return EXIT_FAILURE;
        puts(answer);
    }
    return EXIT_SUCCESS;
}
