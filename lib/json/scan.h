/*
 * The inner loops of reading and writing strings. A byte is special if it is a quote, a backslash
 * or a control character. Define SF_PORTABLE to build without vector instructions.
 */
#ifndef SF_JSON_SCAN_H
#define SF_JSON_SCAN_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#if !defined(SF_PORTABLE) && \
    (defined(__SSE2__) || (defined(__ARM_NEON) && !defined(__ARM_BIG_ENDIAN)))
#define SF_SCAN_VECTORS

typedef unsigned char sf_lanes __attribute__((vector_size(16)));

/* sf_scan_bits turns a comparison of 16 bytes into bits, with the first byte's lowest. */
#ifdef __SSE2__
#include <emmintrin.h>

enum {
    SF_SCAN_BITS_PER_BYTE = 1
};

static inline uint64_t sf_scan_bits(sf_lanes flags)
{
    return (uint32_t)_mm_movemask_epi8((__m128i)flags);
}
#else
#include <arm_neon.h>

enum {
    SF_SCAN_BITS_PER_BYTE = 4
};

static inline uint64_t sf_scan_bits(sf_lanes flags)
{
    /* NEON has no movemask; a narrowing shift keeps four bits of each byte. */
    return vget_lane_u64(vreinterpret_u64_u8(vshrn_n_u16((uint16x8_t)flags, 4)), 0);
}
#endif

static inline sf_lanes sf_scan_load(const char *bytes)
{
    sf_lanes block;

    memcpy(&block, bytes, sizeof(block));
    return block;
}

static inline uint64_t sf_scan_specials(sf_lanes block)
{
    return sf_scan_bits((sf_lanes)((block == '"') | (block == '\\') | (block <= 0x1F)));
}
#endif

/* The first special byte from `at` on, or `end`. Reads nothing at or past `end`. */
static inline const char *sf_scan_special(const char *at, const char *end)
{
#ifdef SF_SCAN_VECTORS
    for (; end - at >= 16; at += 16) {
        uint64_t found = sf_scan_specials(sf_scan_load(at));

        if (found)
            return at + __builtin_ctzll(found) / SF_SCAN_BITS_PER_BYTE;
    }
#endif
    while (at < end && *at != '"' && *at != '\\' && (unsigned char)*at >= 0x20)
        at++;
    return at;
}

/*
 * The same, but it may step over \n and \", which prompts are full of, without stopping for each.
 * `at` must not be inside an escape.
 */
static inline const char *sf_scan_past_common_escapes(const char *at, const char *end)
{
#ifdef SF_SCAN_VECTORS
    uint64_t carried = 0; /* the first byte, if the block before ended in such a backslash */

    for (; end - at > 16; at += 16) {
        sf_lanes block = sf_scan_load(at);
        sf_lanes next = sf_scan_load(at + 1);
        uint64_t common =
            sf_scan_bits((sf_lanes)((block == '\\') & ((next == 'n') | (next == '"'))));
        uint64_t found =
            sf_scan_specials(block) & ~(common | common << SF_SCAN_BITS_PER_BYTE | carried);

        if (found)
            return at + __builtin_ctzll(found) / SF_SCAN_BITS_PER_BYTE;
        carried = common >> 15 * SF_SCAN_BITS_PER_BYTE;
    }
    at += carried != 0;
#endif
    return sf_scan_special(at, end);
}

#endif
