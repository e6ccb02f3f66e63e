#include "backends/redfish/body.h"

#include <string.h>

#include "src/base/error.h"

#define PUNCTUATION "{}[]:, \t\r\n"

/* Appends the token when it is valid JSON by itself. */
static bool append_if_valid(GString *out, const char *token, size_t length)
{
    g_autoptr(json_t) value = json_loadb(token, length, JSON_DECODE_ANY, NULL);

    if (value)
        g_string_append_len(out, token, length);
    return value;
}

static const char *mend_string(GString *out, const char *start)
{
    const char *end = start + 1;

    while (*end && *end != '"')
        end += end[0] == '\\' && end[1] ? 2 : 1;
    if (!*end)
        return end;
    if (!append_if_valid(out, start, end + 1 - start)) {
        g_string_append_c(out, '"');
        for (const char *at = start + 1; at < end; at++) {
            if (g_str_has_prefix(at, "\\u0000"))
                at += strlen("\\u0000") - 1;
            else
                g_string_append_c(out, (guchar)*at < ' ' || *at == '\\' || *at == '"' ? ' ' : *at);
        }
        g_string_append_c(out, '"');
    }
    return end + 1;
}

static GString *mend(const GString *text)
{
    g_autofree char *valid = g_utf8_make_valid(text->str, text->len);
    GString *out = g_string_sized_new(text->len);
    const char *at = valid + strcspn(valid, "{");

    /* Only a byte order mark may come first; a web page is not to be mined for a brace. */
    if (at - valid > 8)
        return out;
    while (*at) {
        size_t length = strcspn(at, PUNCTUATION "\"");
        if (*at == '"') {
            at = mend_string(out, at);
        } else if (length == 0) {
            g_string_append_c(out, *at++);
        } else {
            if (!append_if_valid(out, at, length))
                g_string_append(out, "null");
            at += length;
        }
    }
    return out;
}

json_t *body_parse(const GString *text, GError **error)
{
    json_error_t problem;
    g_autoptr(json_t) body = json_loadb(text->str, text->len, JSON_DISABLE_EOF_CHECK, &problem);

    if (!body && json_error_code(&problem) != json_error_stack_overflow) {
        g_autoptr(GString) mended = mend(text);
        body = json_loadb(mended->str, mended->len, JSON_DISABLE_EOF_CHECK, NULL);
    }
    if (json_is_object(body))
        return g_steal_pointer(&body);

    const char *start = text->str + strspn(text->str, " \t\r\n");
    error_set(error, ERR_BMC_BAD_REPLY, "the answer is not a JSON object: %s",
              !*start         ? "it is empty"
              : *start == '<' ? "it is a web page or XML"
              : body          ? "it is a list"
                              : problem.text);
    return NULL;
}
