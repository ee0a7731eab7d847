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

size_t sf_json_unescape(struct sf_str escaped, char *out)
{
    const char *at = escaped.ptr;
    const char *end = at + escaped.len;
    size_t len = 0;

    for (;;) {
        size_t plain = sf_scan_copy_plain(out + len, at, end);

        len += plain;
        at += plain;
        if (at == end)
            return len;
        if (at[1] == 'u') {
            len += sf_utf8_encode(take_code_point(&at, end), out + len);
        } else {
            out[len++] = short_escape(at[1]);
            at += 2;
        }
    }
}
