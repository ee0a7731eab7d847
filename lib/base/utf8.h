/* UTF-8: checking, decoding and encoding. */
#ifndef SF_BASE_UTF8_H
#define SF_BASE_UTF8_H

#include "base/buf.h"

enum {
    SF_REPLACEMENT_CHARACTER = 0xFFFD
};

/* The offset of the first byte that is not well-formed UTF-8, or SF_NOT_FOUND. */
size_t sf_utf8_find_invalid(struct sf_str text);

/* The code point at `*at`, which moves past it. A bad byte reads as U+FFFD. */
uint32_t sf_utf8_next(struct sf_str text, size_t *at);

/* The offset at which the code point that holds byte `at` starts. */
size_t sf_utf8_start(struct sf_str text, size_t at);

/* The number of code points. */
size_t sf_utf8_length(struct sf_str text);

/* Write `code` to `out`, which has room for four bytes, and return how many it took. */
size_t sf_utf8_encode(uint32_t code, char *out);
void sf_utf8_put(struct sf_buf *buf, uint32_t code);

/* `text` itself if it is well formed, else a copy with U+FFFD for each bad byte. */
struct sf_str sf_utf8_repair(struct sf_arena *arena, struct sf_str text);

static inline bool sf_is_high_surrogate(uint32_t unit)
{
    return unit >= 0xD800 && unit <= 0xDBFF;
}

static inline bool sf_is_low_surrogate(uint32_t unit)
{
    return unit >= 0xDC00 && unit <= 0xDFFF;
}

static inline uint32_t sf_join_surrogates(uint32_t high, uint32_t low)
{
    return 0x10000 + ((high - 0xD800) << 10) + (low - 0xDC00);
}

#endif
