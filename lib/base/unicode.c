#include "base/unicode.h"

#include <locale.h>
#include <pthread.h>
#include <wctype.h>

#include "base/utf8.h"

/* Ascending. Each even entry starts a range of alphanumerics and the next one ends it. */
static const uint32_t alnum_bounds[] = {
#include "base/unicode_alnum.inc"
};

bool sf_unicode_is_alnum(uint32_t code)
{
    size_t low = 0;
    size_t high = SF_COUNT(alnum_bounds);

    if (code < 0x80)
        return sf_is_alnum((char)code);
    while (low < high) {
        size_t middle = (low + high) / 2;

        if (alnum_bounds[middle] <= code)
            low = middle + 1;
        else
            high = middle;
    }
    return low % 2 == 1;
}

bool sf_unicode_is_space(uint32_t code)
{
    if (code < 0x80)
        return (code >= 0x09 && code <= 0x0D) || (code >= 0x1C && code <= 0x20);
    return code == 0x85 || code == 0xA0 || code == 0x1680 || (code >= 0x2000 && code <= 0x200A) ||
           code == 0x2028 || code == 0x2029 || code == 0x202F || code == 0x205F || code == 0x3000;
}

static locale_t utf8_locale;

static void load_utf8_locale(void)
{
    utf8_locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
}

uint32_t sf_unicode_lower(uint32_t code)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    if (code < 0x80)
        return (uint32_t)sf_to_lower((char)code);
    pthread_once(&once, load_utf8_locale);
    return utf8_locale ? towlower_l(code, utf8_locale) : code;
}

struct sf_str sf_unicode_lowercase(struct sf_arena *arena, struct sf_str text)
{
    struct sf_buf lower = {0};

    for (size_t at = 0; at < text.len;)
        sf_utf8_put(&lower, sf_unicode_lower(sf_utf8_next(text, &at)));
    return sf_buf_finish(&lower, arena);
}

static bool steers_terminal(uint32_t code)
{
    bool is_control = code < 0x20 || (code >= 0x7F && code <= 0x9F);
    bool reorders = (code >= 0x2028 && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);

    return is_control || reorders;
}

void sf_put_printable(struct sf_buf *buf, struct sf_str text)
{
    for (size_t at = 0; at < text.len;) {
        uint32_t code = sf_utf8_next(text, &at);

        if (code == '\n')
            sf_buf_puts(buf, "\\n");
        else if (code == '\t')
            sf_buf_puts(buf, "\\t");
        else if (steers_terminal(code))
            sf_buf_printf(buf, "\\u%04x", code);
        else
            sf_utf8_put(buf, code);
    }
}
