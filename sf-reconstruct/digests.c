#include "digests.h"

#include <inttypes.h>
#include <sodium.h>

enum {
    DIGITS_IN_A_HALF = 16
};

/* Random, so that no input can crowd the slots. Their order never reaches the output. */
static uint64_t multiplier;

/* Without a branch, since letters and digits come at random. */
static uint64_t half_of(struct sf_str hex)
{
    uint64_t half = 0;

    for (size_t i = 0; i < SF_MIN(hex.len, DIGITS_IN_A_HALF); i++) {
        unsigned char digit = (unsigned char)hex.ptr[i];

        half = half << 4 | ((digit & 0xFU) + 9U * (digit >> 6));
    }
    return half;
}

static size_t home_of(const struct digest_set *set, struct digest digest)
{
    return (size_t)(digest.halves[0] * (multiplier | 1) >> (64 - set->slot_bits));
}

static size_t next_slot(const struct digest_set *set, size_t at)
{
    return (at + 1) & (((size_t)1 << set->slot_bits) - 1);
}

static void grow(struct digest_set *set, struct sf_arena *arena)
{
    if (set->members.count >= UINT32_MAX / 2)
        sf_memory_exhausted();
    if (!multiplier)
        randombytes_buf(&multiplier, sizeof(multiplier));
    set->slot_bits += 2;
    set->slots = SF_NEW_ARRAY(arena, uint32_t, (size_t)1 << set->slot_bits);
    for (uint32_t i = 0; i < set->members.count; i++) {
        size_t at = home_of(set, set->members.items[i]);

        while (set->slots[at])
            at = next_slot(set, at);
        set->slots[at] = i + 1;
    }
}

bool digest_set_add(struct digest_set *set, struct sf_arena *arena, struct sf_str hex)
{
    struct digest digest = {{half_of(hex), half_of(sf_str_from(hex, DIGITS_IN_A_HALF))}};

    if (!set->slots || set->members.count * 2 >= (size_t)1 << set->slot_bits)
        grow(set, arena);

    size_t at = home_of(set, digest);
    for (; set->slots[at]; at = next_slot(set, at))
        if (memcmp(&set->members.items[set->slots[at] - 1], &digest, sizeof(digest)) == 0)
            return false;
    SF_PUSH(arena, &set->members, digest);
    set->slots[at] = (uint32_t)set->members.count;
    return true;
}

struct sf_str digest_to_hex(struct digest digest, struct sf_arena *arena)
{
    return sf_str_of(
        sf_arena_printf(arena, "%016" PRIx64 "%016" PRIx64, digest.halves[0], digest.halves[1]));
}
