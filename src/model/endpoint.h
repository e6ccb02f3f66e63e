/* An endpoint is an address that rackhelm logs in to: a BMC, a chassis manager or a PDU. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct Endpoint {
    gint64 id;
    char *name;
    char *url; /* scheme://host[:port] */
    char *user;
    char *secret;         /* a reference; see src/base/secret.h */
    char *ca_file;        /* NULL: the key is pinned instead */
    char *pin;            /* "sha256//BASE64" of the public key; NULL before first use */
    char *hints;          /* what its backend learned about it, in the backend's own words */
    char *rack;           /* NULL when not placed */
    int u;                /* lowest rack unit, from 1; 0 when not placed */
    int height;           /* in rack units; 0 when unknown */
    gint64 discovered_us; /* Unix time; 0 for never */

    /* Filled in by the Inventory that holds it. */
    guint index;
    GPtrArray *assets; /* of Asset, missing ones too */
    GPtrArray *tags;   /* of char *, sorted; NULL when it has none */
} Endpoint;

void endpoint_free(Endpoint *endpoint);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Endpoint, endpoint_free)

/* Checks a URL as typed and returns its stored form; a bare host means https. */
char *endpoint_url_normalize(const char *typed, bool allow_plaintext, GError **error);
/* Whether it is written as a pin must be. Fails with ERR_BAD_VALUE. */
bool endpoint_pin_check(const char *pin, GError **error);
