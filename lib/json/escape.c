#include "json/escape.h"

#include "base/utf8.h"
#include "json/scan.h"

int32_t sf_json_unit_at(const char *at, const char *end)
{
    int32_t unit = 0;

    if (end - at < 6 || at[0] != '\\' || at[1] != 'u')
        return -1;
    for (int i = 2; i < 6; i++) {
        int digit = sf_hex_value(at[i]);

        if (digit < 0)
            return -1;
        unit = unit * 16 + digit;
    }
    return unit;
}

static uint32_t take_code_point(const char **at, const char *end)
{
    uint32_t unit = (uint32_t)sf_json_unit_at(*at, end);

    *at += 6;
    if (sf_is_high_surrogate(unit)) {
        uint32_t low = (uint32_t)sf_json_unit_at(*at, end);

        if (!sf_is_low_surrogate(low))
            return SF_REPLACEMENT_CHARACTER;
        *at += 6;
        return sf_join_surrogates(unit, low);
    }
    return sf_is_low_surrogate(unit) ? SF_REPLACEMENT_CHARACTER : unit;
}

static char short_escape(char letter)
{
    static const char controls[128] = {
        ['b'] = '\b', ['f'] = '\f', ['n'] = '\n', ['r'] = '\r', ['t'] = '\t'};
    char control = controls[letter & 0x7F];

    return (char)(control ? control : letter);
}

/* Write what the escape at `*at` stands for, step over it, and return the length written. */
static inline size_t take_escape(const char **at, const char *end, char *out)
{
    if ((*at)[1] == 'u')
        return sf_utf8_encode(take_code_point(at, end), out);
    *out = short_escape((*at)[1]);
    *at += 2;
    return 1;
}

#ifdef SF_SCAN_VECTORS
enum {
    BLOCK = 64
};

/*
 * One search serves all the escapes of a block, where they stand close together. Each copy takes a
 * whole block and the next overwrites its excess, so two blocks must be left of both buffers.
 */
static size_t unescape_block(const char **at, const char *end, char *out)
{
    const char *block = *at;
    sf_lanes flags[4];
    size_t len = 0;

    for (size_t i = 0; i < SF_COUNT(flags); i++)
        flags[i] = (sf_lanes)(sf_scan_load(block + 16 * i) == '\\');
    for (uint64_t starts = sf_scan_escape_starts(sf_scan_mask(flags)); starts;
         starts &= starts - 1) {
        const char *escape = block + __builtin_ctzll(starts);

        if (escape < *at)
            continue; /* the second half of a surrogate pair */
        memcpy(out + len, *at, BLOCK);
        len += (size_t)(escape - *at);
        *at = escape;
        len += take_escape(at, end, out + len);
    }
    if (*at < block + BLOCK) {
        memcpy(out + len, *at, BLOCK);
        len += (size_t)(block + BLOCK - *at);
        *at = block + BLOCK;
    }
    return len;
}
#endif

size_t sf_json_unescape(struct sf_str escaped, char *out)
{
    const char *at = escaped.ptr;
    const char *end = at + escaped.len;
    size_t len = 0;

#ifdef SF_SCAN_VECTORS
    while (end - at >= 2 * BLOCK)
        len += unescape_block(&at, end, out + len);
#endif
    for (;;) {
        size_t plain = sf_scan_copy_plain(out + len, at, end);

        len += plain;
        at += plain;
        if (at == end)
            return len;
        len += take_escape(&at, end, out + len);
    }
}
