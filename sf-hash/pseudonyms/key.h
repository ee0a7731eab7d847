/* The secret from which stand-ins are drawn, so that no one can check a guess at a value. */
#ifndef SF_HASH_KEY_H
#define SF_HASH_KEY_H

#include <sodium.h>

#include "base/arena.h"
#include "base/err.h"

struct pseudonym_key {
    unsigned char bytes[crypto_generichash_KEYBYTES];
};

/* Derive it from a file's content, or choose it at random if `path` is NULL. */
SF_MUST_USE int key_load(struct pseudonym_key *key, const char *path, struct sf_err *err);

/* `count` numbers that depend only on the key, `text` and `attempt`. */
const uint32_t *key_draw(const struct pseudonym_key *key, struct sf_arena *arena,
                         struct sf_str text, unsigned char attempt, size_t count);

#endif
