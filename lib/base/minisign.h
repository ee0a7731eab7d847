/* Ed25519 keys and signatures in minisign's file formats. */
#ifndef SF_BASE_MINISIGN_H
#define SF_BASE_MINISIGN_H

#include <sodium.h>

#include "base/buf.h"
#include "base/err.h"

struct sf_key_id {
    unsigned char bytes[8];
};

struct sf_public_key {
    struct sf_key_id id;
    unsigned char bytes[crypto_sign_PUBLICKEYBYTES];
};

/* Wipe it with sodium_memzero after use. */
struct sf_secret_key {
    struct sf_key_id id;
    unsigned char bytes[crypto_sign_SECRETKEYBYTES];
};

typedef SF_VEC(struct sf_public_key) sf_public_key_list;

/* In hexadecimal, as minisign shows it. */
struct sf_key_name {
    char text[17];
};

struct sf_key_name sf_key_name(struct sf_key_id id);

void sf_key_pair_make(struct sf_public_key *public_key, struct sf_secret_key *secret_key);

/* Append the text of a key's file. The secret one has no password. */
void sf_public_key_write(struct sf_buf *out, const struct sf_public_key *key);
void sf_secret_key_write(struct sf_buf *out, const struct sf_secret_key *key);

/* Both take the text of a key's file, or just its line of base64, and fail with "invalid_key". */
SF_MUST_USE int sf_public_key_parse(struct sf_public_key *key, struct sf_str text,
                                    struct sf_err *err);
/* `get_password` is called only if the key has one, and returns NULL if it cannot be had. */
SF_MUST_USE int sf_secret_key_parse(struct sf_secret_key *key, struct sf_str text,
                                    const char *(*get_password)(void), struct sf_err *err);

/* Append the text of a signature's file. `comment` is signed too, and must be one line. */
void sf_signature_write(struct sf_buf *out, const struct sf_secret_key *key, struct sf_str message,
                        const char *comment);

/*
 * Check that one of `keys` signed `message`. Fails with "signature_invalid" if `text` is no
 * signature, or with "signature_unknown_key" or "signature_mismatch".
 */
SF_MUST_USE int sf_signature_check(struct sf_str text, struct sf_str message,
                                   const sf_public_key_list *keys, struct sf_err *err);

#endif
