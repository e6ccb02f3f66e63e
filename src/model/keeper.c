#include "src/model/keeper.h"

/* With a digest and a ticket, it must fit the number of a lock. */
#define ACCOUNT_BITS 39

static guint64 hash_of(const char *text)
{
    g_autofree char *hex = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);

    hex[16] = 0;
    return g_ascii_strtoull(hex, NULL, 16);
}

gint64 login_account(const Endpoint *endpoint)
{
    g_autofree char *address = g_ascii_strdown(endpoint->url, -1);
    g_autofree char *both = g_strconcat(address, " ", endpoint->user, NULL);

    return (gint64)(hash_of(both) >> (64 - ACCOUNT_BITS));
}

/* Not salted by account: the digests of one password on many BMCs would add up to a whole hash. */
Login login_of(gint64 account, const char *password)
{
    return (Login){account, (guint16)hash_of(password)};
}
