#include "key.h"

#include "base/file.h"

enum {
    SHORTEST_KEY = 16
};

static int derive(struct pseudonym_key *key, struct sf_arena *arena, const char *path,
                  struct sf_err *err)
{
    int fd = sf_file_open(path, err);
    struct sf_str secret;

    if (fd < 0 || sf_file_drain(arena, fd, path, true, &secret, err) < 0)
        return -1;
    secret = sf_str_trim(secret);
    if (secret.len < SHORTEST_KEY)
        return sf_invalid(err, "invalid_key",
                          "%s is too short to be a key; make one with: openssl rand -hex 32", path);
    crypto_generichash(key->bytes, sizeof(key->bytes), (const unsigned char *)secret.ptr,
                       secret.len, NULL, 0);
    return 0;
}

int key_load(struct pseudonym_key *key, const char *path, struct sf_err *err)
{
    struct sf_arena arena = {0};
    int rc = 0;

    if (path)
        rc = derive(key, &arena, path, err);
    else
        randombytes_buf(key->bytes, sizeof(key->bytes));
    sf_arena_release(&arena);
    return rc;
}

const uint32_t *key_draw(const struct pseudonym_key *key, struct sf_arena *arena,
                         struct sf_str text, unsigned char attempt, size_t count)
{
    unsigned char seed[randombytes_SEEDBYTES];
    unsigned char *bytes = sf_arena_alloc(arena, 4 * count);
    uint32_t *numbers = SF_NEW_ARRAY(arena, uint32_t, count);
    crypto_generichash_state hash;

    crypto_generichash_init(&hash, key->bytes, sizeof(key->bytes), sizeof(seed));
    crypto_generichash_update(&hash, &attempt, 1);
    crypto_generichash_update(&hash, (const unsigned char *)text.ptr, text.len);
    crypto_generichash_final(&hash, seed, sizeof(seed));
    randombytes_buf_deterministic(bytes, 4 * count, seed);
    /* Byte by byte, so that every machine draws the same. */
    for (size_t i = 0; i < 4 * count; i++)
        numbers[i / 4] = numbers[i / 4] << 8 | bytes[i];
    return numbers;
}
