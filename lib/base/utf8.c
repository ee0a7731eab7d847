#include "base/utf8.h"

static bool is_continuation(char byte)
{
    return ((unsigned char)byte & 0xC0) == 0x80;
}

/* Decode the sequence at `at` and return its length, or 0 if it is ill-formed. */
static size_t decode(struct sf_str text, size_t at, uint32_t *code)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    unsigned char lead = (unsigned char)text.ptr[at];

    *code = lead;
    if (lead < 0x80)
        return 1;
    if (lead < 0xC0 || lead > 0xF4)
        return 0;

    size_t len = 2 + (size_t)(lead >= 0xE0) + (size_t)(lead >= 0xF0);
    if (len > text.len - at)
        return 0;
    *code = lead & (0x7FU >> len);
    for (size_t i = 1; i < len; i++) {
        if (!is_continuation(text.ptr[at + i]))
            return 0;
        *code = *code << 6 | ((unsigned char)text.ptr[at + i] & 0x3F);
    }
    if (*code < least[len] || *code > 0x10FFFF || (*code >= 0xD800 && *code <= 0xDFFF))
        return 0;
    return len;
}

#ifndef SF_PORTABLE

/* The compiler turns these into SSE2 or NEON instructions. */
typedef unsigned char narrow_lanes __attribute__((vector_size(16)));
#define LANES narrow_lanes
#define TARGET
#define NAME(name) narrow_##name
#include "base/utf8_blocks.inc"

#ifdef __x86_64__
typedef unsigned char wide_lanes __attribute__((vector_size(32)));
#define LANES wide_lanes
#define TARGET __attribute__((target("avx2")))
#define NAME(name) wide_##name
#include "base/utf8_blocks.inc"
#endif

/* Step over whole blocks that are well formed. `at` starts a code point, as does the result. */
static size_t skip_valid_blocks(struct sf_str text, size_t at)
{
#ifdef __x86_64__
    size_t end =
        __builtin_cpu_supports("avx2") ? wide_skip_blocks(text, at) : narrow_skip_blocks(text, at);
#else
    size_t end = narrow_skip_blocks(text, at);
#endif

    return end == at ? at : sf_utf8_start(text, end - 1);
}

#else

static size_t skip_valid_blocks(struct sf_str text, size_t at)
{
    (void)text;
    return at;
}

#endif

static bool is_ascii_word(const char *bytes)
{
    uint64_t word;

    memcpy(&word, bytes, sizeof(word));
    return !(word & UINT64_C(0x8080808080808080));
}

static size_t find_invalid_between(struct sf_str text, size_t *at, size_t end)
{
    while (*at < end) {
        uint32_t code;
        size_t len = (unsigned char)text.ptr[*at] < 0x80 ? 1 : decode(text, *at, &code);

        if (!len)
            return *at;
        *at += len;
    }
    return SF_NOT_FOUND;
}

size_t sf_utf8_find_invalid(struct sf_str text)
{
    size_t at = 0;

    /* A block looks three bytes back, so the first three go one by one. */
    if (find_invalid_between(text, &at, SF_MIN(text.len, 3)) != SF_NOT_FOUND)
        return at;
    at = skip_valid_blocks(text, at);
    while (at + 8 <= text.len && is_ascii_word(text.ptr + at))
        at += 8;
    return find_invalid_between(text, &at, text.len);
}

uint32_t sf_utf8_next(struct sf_str text, size_t *at)
{
    uint32_t code;
    size_t len = decode(text, *at, &code);

    *at += len ? len : 1;
    return len ? code : SF_REPLACEMENT_CHARACTER;
}

size_t sf_utf8_start(struct sf_str text, size_t at)
{
    while (at > 0 && at < text.len && is_continuation(text.ptr[at]))
        at--;
    return at;
}

size_t sf_utf8_length(struct sf_str text)
{
    size_t count = 0;

    for (size_t i = 0; i < text.len; i++)
        count += !is_continuation(text.ptr[i]);
    return count;
}

size_t sf_utf8_encode(uint32_t code, char *out)
{
    static const unsigned char lead[] = {0, 0, 0xC0, 0xE0, 0xF0};
    size_t len = 1 + (size_t)(code >= 0x80) + (size_t)(code >= 0x800) + (size_t)(code >= 0x10000);

    for (size_t i = len - 1; i > 0; i--) {
        out[i] = (char)(0x80 | (code & 0x3F));
        code >>= 6;
    }
    out[0] = (char)(lead[len] | code);
    return len;
}

void sf_utf8_put(struct sf_buf *buf, uint32_t code)
{
    char bytes[4];

    sf_buf_add(buf, (struct sf_str){bytes, sf_utf8_encode(code, bytes)});
}

struct sf_str sf_utf8_repair(struct sf_arena *arena, struct sf_str text)
{
    struct sf_buf repaired = {0};

    if (sf_utf8_find_invalid(text) == SF_NOT_FOUND)
        return text;
    for (size_t at = 0; at < text.len;)
        sf_utf8_put(&repaired, sf_utf8_next(text, &at));
    return sf_buf_finish(&repaired, arena);
}
