/* A set of digests, in a third of the memory that a table of their texts takes. Start from {0}. */
#ifndef SF_RECONSTRUCT_DIGESTS_H
#define SF_RECONSTRUCT_DIGESTS_H

#include "base/arena.h"

struct digest {
    uint64_t halves[2];
};

struct digest_set {
    SF_VEC(struct digest) members; /* in the order added */
    uint32_t *slots;               /* a member's position plus one, or 0 */
    unsigned slot_bits;
};

/* `hex` is as sf_digest_key gives it. Returns whether it was new. */
bool digest_set_add(struct digest_set *set, struct sf_arena *arena, struct sf_str hex);

struct sf_str digest_to_hex(struct digest digest, struct sf_arena *arena);

#endif
