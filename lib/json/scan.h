/*
 * The inner loop of reading and writing strings: find the next quote, backslash or control
 * character. Define SF_PORTABLE to build without vector instructions.
 */
#ifndef SF_JSON_SCAN_H
#define SF_JSON_SCAN_H

#include <stdbool.h>
#include <stdint.h>

#if !defined(SF_PORTABLE) && defined(__SSE2__)

#include <emmintrin.h>

enum {
    SF_SCAN_BITS_PER_BYTE = 1
};

/* Bits set for each special byte of the 16 at `bytes`, the first byte lowest. */
static inline uint64_t sf_scan_block(const char *bytes)
{
    __m128i block = _mm_loadu_si128((const __m128i *)bytes);
    __m128i quotes = _mm_cmpeq_epi8(block, _mm_set1_epi8('"'));
    __m128i slashes = _mm_cmpeq_epi8(block, _mm_set1_epi8('\\'));
    __m128i controls = _mm_cmpeq_epi8(_mm_min_epu8(block, _mm_set1_epi8(0x1F)), block);

    return (uint32_t)_mm_movemask_epi8(_mm_or_si128(_mm_or_si128(quotes, slashes), controls));
}

#define SF_SCAN_VECTORS

#elif !defined(SF_PORTABLE) && defined(__ARM_NEON) && !defined(__ARM_BIG_ENDIAN)

#include <arm_neon.h>

enum {
    SF_SCAN_BITS_PER_BYTE = 4
};

static inline uint64_t sf_scan_block(const char *bytes)
{
    uint8x16_t block = vld1q_u8((const uint8_t *)bytes);
    uint8x16_t quotes = vceqq_u8(block, vdupq_n_u8('"'));
    uint8x16_t slashes = vceqq_u8(block, vdupq_n_u8('\\'));
    uint8x16_t special = vorrq_u8(vorrq_u8(quotes, slashes), vcltq_u8(block, vdupq_n_u8(0x20)));

    /* NEON has no movemask; a narrowing shift keeps four bits of each byte. */
    return vget_lane_u64(vreinterpret_u64_u8(vshrn_n_u16(vreinterpretq_u16_u8(special), 4)), 0);
}

#define SF_SCAN_VECTORS

#endif

/* The first special byte from `at` on, or `end`. Reads nothing at or past `end`. */
static inline const char *sf_scan_special(const char *at, const char *end)
{
#ifdef SF_SCAN_VECTORS
    for (; end - at >= 16; at += 16) {
        uint64_t found = sf_scan_block(at);

        if (found)
            return at + __builtin_ctzll(found) / SF_SCAN_BITS_PER_BYTE;
    }
#endif
    while (at < end && *at != '"' && *at != '\\' && (unsigned char)*at >= 0x20)
        at++;
    return at;
}

#endif
