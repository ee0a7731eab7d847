/* SHA-256: nettle's, which uses the CPU's SHA instructions, if built with it; else libsodium's. */
#ifndef SF_BASE_SHA256_H
#define SF_BASE_SHA256_H

#ifdef SF_HAVE_NETTLE
#include <nettle/sha2.h>
#else
#include <sodium.h>
#endif

#include "base/str.h"

enum {
    SF_DIGEST_LEN = 64
};

struct sf_digest {
    char hex[SF_DIGEST_LEN + 1]; /* lowercase */
};

struct sf_sha256 {
#ifdef SF_HAVE_NETTLE
    struct sha256_ctx state;
#else
    crypto_hash_sha256_state state;
#endif
};

void sf_sha256_init(struct sf_sha256 *sha);
void sf_sha256_add(struct sf_sha256 *sha, struct sf_str bytes);
struct sf_digest sf_sha256_finish(struct sf_sha256 *sha);
struct sf_digest sf_sha256_of(struct sf_str bytes);

static inline struct sf_str sf_digest_str(const struct sf_digest *digest)
{
    return (struct sf_str){digest->hex, SF_DIGEST_LEN};
}

/* The first 128 bits: enough to stand for a value in a table. */
static inline struct sf_str sf_digest_key(const struct sf_digest *digest)
{
    return (struct sf_str){digest->hex, SF_DIGEST_LEN / 2};
}

#endif
