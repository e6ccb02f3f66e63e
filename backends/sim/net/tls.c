#include "backends/sim/net/tls.h"

#include <gnutls/crypto.h>
#include <gnutls/x509.h>
#include <string.h>
#include <time.h>

#include "src/base/error.h"

#define DAY_S 86400

/* Returns from the calling function with the code of a GnuTLS call that failed. */
#define TRY(call)                                                                                  \
    do {                                                                                           \
        int code = (call);                                                                         \
        if (code < 0)                                                                              \
            return code;                                                                           \
    } while (0)

typedef struct {
    gnutls_x509_privkey_t key;
    gnutls_x509_crt_t certificate;
} KeyPair;

static void key_pair_done(KeyPair *pair)
{
    g_clear_pointer(&pair->key, gnutls_x509_privkey_deinit);
    g_clear_pointer(&pair->certificate, gnutls_x509_crt_deinit);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(KeyPair, key_pair_done)

static char *take_text(gnutls_datum_t *datum)
{
    char *text = g_strndup((const char *)datum->data, datum->size);

    gnutls_free(datum->data);
    return text;
}

static int begin_certificate(KeyPair *pair, const char *common_name)
{
    unsigned char serial[16], key_id[64];
    size_t key_id_size = sizeof key_id;

    TRY(gnutls_x509_privkey_init(&pair->key));
    TRY(gnutls_x509_privkey_generate(pair->key, GNUTLS_PK_ECDSA,
                                     GNUTLS_CURVE_TO_BITS(GNUTLS_ECC_CURVE_SECP256R1), 0));
    TRY(gnutls_x509_crt_init(&pair->certificate));
    TRY(gnutls_rnd(GNUTLS_RND_NONCE, serial, sizeof serial));
    serial[0] = 1; /* DER wants it positive, with no leading zero */

    gnutls_x509_crt_t certificate = pair->certificate;
    TRY(gnutls_x509_crt_set_version(certificate, 3));
    TRY(gnutls_x509_crt_set_serial(certificate, serial, sizeof serial));
    TRY(gnutls_x509_crt_set_key(certificate, pair->key));
    TRY(gnutls_x509_crt_get_key_id(certificate, 0, key_id, &key_id_size));
    TRY(gnutls_x509_crt_set_subject_key_id(certificate, key_id, key_id_size));
    TRY(gnutls_x509_crt_set_activation_time(certificate, time(NULL) - DAY_S));
    TRY(gnutls_x509_crt_set_expiration_time(certificate, time(NULL) + 365 * DAY_S));
    return gnutls_x509_crt_set_dn_by_oid(certificate, GNUTLS_OID_X520_COMMON_NAME, 0, common_name,
                                         strlen(common_name));
}

static int sign(const KeyPair *pair, const KeyPair *ca, char **ret_pem)
{
    unsigned char key_id[64];
    size_t key_id_size = sizeof key_id;
    gnutls_datum_t pem;

    TRY(gnutls_x509_crt_get_key_id(ca->certificate, 0, key_id, &key_id_size));
    TRY(gnutls_x509_crt_set_authority_key_id(pair->certificate, key_id, key_id_size));
    TRY(gnutls_x509_crt_sign2(pair->certificate, ca->certificate, ca->key, GNUTLS_DIG_SHA256, 0));
    TRY(gnutls_x509_crt_export2(pair->certificate, GNUTLS_X509_FMT_PEM, &pem));
    *ret_pem = take_text(&pem);
    return 0;
}

static int make_identity(TlsIdentity *identity, const KeyPair *ca)
{
    static const unsigned char loopback[] = {127, 0, 0, 1};
    g_auto(KeyPair) pair = {0};
    gnutls_datum_t pem;

    TRY(begin_certificate(&pair, "rackhelm-sim BMC"));
    TRY(gnutls_x509_crt_set_basic_constraints(pair.certificate, 0, -1));
    TRY(gnutls_x509_crt_set_key_usage(pair.certificate, GNUTLS_KEY_DIGITAL_SIGNATURE));
    TRY(gnutls_x509_crt_set_key_purpose_oid(pair.certificate, GNUTLS_KP_TLS_WWW_SERVER, 0));
    TRY(gnutls_x509_crt_set_subject_alt_name(pair.certificate, GNUTLS_SAN_DNSNAME, "localhost",
                                             strlen("localhost"), GNUTLS_FSAN_APPEND));
    TRY(gnutls_x509_crt_set_subject_alt_name(pair.certificate, GNUTLS_SAN_IPADDRESS, loopback,
                                             sizeof loopback, GNUTLS_FSAN_APPEND));
    TRY(sign(&pair, ca, &identity->certificate_pem));
    TRY(gnutls_x509_privkey_export2(pair.key, GNUTLS_X509_FMT_PEM, &pem));
    identity->key_pem = take_text(&pem);

    gnutls_datum_t key = {(unsigned char *)identity->key_pem, strlen(identity->key_pem)};
    gnutls_datum_t certificate = {(unsigned char *)identity->certificate_pem,
                                  strlen(identity->certificate_pem)};
    TRY(gnutls_certificate_allocate_credentials(&identity->credentials));
    return gnutls_certificate_set_x509_key_mem(identity->credentials, &certificate, &key,
                                               GNUTLS_X509_FMT_PEM);
}

static int make_all(Tls *tls)
{
    g_auto(KeyPair) ca = {0};

    TRY(begin_certificate(&ca, "rackhelm-sim CA"));
    TRY(gnutls_x509_crt_set_basic_constraints(ca.certificate, 1, 0));
    TRY(gnutls_x509_crt_set_key_usage(ca.certificate, GNUTLS_KEY_KEY_CERT_SIGN));
    TRY(sign(&ca, &ca, &tls->ca_pem));
    TRY(make_identity(&tls->usual, &ca));
    return make_identity(&tls->replacement, &ca);
}

Tls *tls_new(GError **error)
{
    g_autoptr(Tls) tls = g_new0(Tls, 1);
    int result = make_all(tls);

    if (result < 0) {
        error_set(error, ERR_SIMULATOR, "cannot make a certificate: %s", gnutls_strerror(result));
        return NULL;
    }
    return g_steal_pointer(&tls);
}

static void identity_done(TlsIdentity *identity)
{
    g_clear_pointer(&identity->credentials, gnutls_certificate_free_credentials);
    g_free(identity->key_pem);
    g_free(identity->certificate_pem);
}

void tls_free(Tls *tls)
{
    if (!tls)
        return;
    identity_done(&tls->usual);
    identity_done(&tls->replacement);
    g_free(tls->ca_pem);
    g_free(tls);
}
