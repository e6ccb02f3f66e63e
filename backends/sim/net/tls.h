/* A CA and server certificates that exist only in memory, made anew by each run. */
#pragma once

#include <glib.h>
#include <gnutls/gnutls.h>

typedef struct {
    char *key_pem, *certificate_pem;
    gnutls_certificate_credentials_t credentials;
} TlsIdentity;

typedef struct {
    char *ca_pem;
    /* Both are signed by the CA and valid for 127.0.0.1 and localhost. */
    TlsIdentity usual, replacement;
} Tls;

Tls *tls_new(GError **error);
void tls_free(Tls *tls);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tls, tls_free)
