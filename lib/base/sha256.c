#include "base/sha256.h"

#ifdef SF_HAVE_NETTLE

#include <nettle/version.h>

void sf_sha256_init(struct sf_sha256 *sha)
{
    sha256_init(&sha->state);
}

void sf_sha256_add(struct sf_sha256 *sha, struct sf_str bytes)
{
    if (bytes.len)
        sha256_update(&sha->state, bytes.len, (const uint8_t *)bytes.ptr);
}

static void finish(struct sf_sha256 *sha, unsigned char *bytes)
{
#if NETTLE_VERSION_MAJOR >= 4
    sha256_digest(&sha->state, bytes);
#else
    sha256_digest(&sha->state, SHA256_DIGEST_SIZE, bytes);
#endif
}

#else

void sf_sha256_init(struct sf_sha256 *sha)
{
    crypto_hash_sha256_init(&sha->state);
}

void sf_sha256_add(struct sf_sha256 *sha, struct sf_str bytes)
{
    if (bytes.len)
        crypto_hash_sha256_update(&sha->state, (const unsigned char *)bytes.ptr, bytes.len);
}

static void finish(struct sf_sha256 *sha, unsigned char *bytes)
{
    crypto_hash_sha256_final(&sha->state, bytes);
}

#endif

struct sf_digest sf_sha256_finish(struct sf_sha256 *sha)
{
    static const char digits[] = "0123456789abcdef";
    unsigned char bytes[SF_DIGEST_LEN / 2];
    struct sf_digest digest = {0};

    finish(sha, bytes);
    for (size_t i = 0; i < sizeof(bytes); i++) {
        digest.hex[2 * i] = digits[bytes[i] >> 4];
        digest.hex[2 * i + 1] = digits[bytes[i] & 15];
    }
    return digest;
}

struct sf_digest sf_sha256_of(struct sf_str bytes)
{
    struct sf_sha256 sha;

    sf_sha256_init(&sha);
    sf_sha256_add(&sha, bytes);
    return sf_sha256_finish(&sha);
}
