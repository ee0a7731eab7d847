#include "words.h"

#include "base/unicode.h"
#include "base/utf8.h"

/* The value of `count` hexadecimal digits at `at`, or -1. */
static int32_t hex_at(struct sf_str text, size_t at, size_t count)
{
    int32_t value = 0;

    for (size_t i = at; i < at + count; i++) {
        if (i >= text.len || sf_hex_value(text.ptr[i]) < 0)
            return -1;
        value = value * 16 + sf_hex_value(text.ptr[i]);
    }
    return value;
}

static uint32_t take_backslash_escape(struct sf_str text, size_t *at)
{
    while (*at < text.len && text.ptr[*at] == '\\')
        ++*at;

    char letter = (char)(*at < text.len ? text.ptr[*at] : '\0');
    size_t digits = letter == 'u' ? 4 : 2;
    int32_t code = sf_is_one_of(letter, "ux") ? hex_at(text, *at + 1, digits) : -1;

    if (code >= 0) {
        *at += 1 + digits;
        return (uint32_t)code;
    }
    if (!sf_is_one_of(letter, "nrt\"'/"))
        return '\\';
    ++*at;
    if (letter == 't')
        return '\t';
    return sf_is_lower(letter) ? '\n' : (uint32_t)letter;
}

static uint32_t take_unicode_escapes(struct sf_str text, size_t *at)
{
    uint32_t code = take_backslash_escape(text, at);
    size_t next = *at;

    if (sf_is_high_surrogate(code) && sf_str_starts(sf_str_from(text, next), "\\")) {
        uint32_t low = take_backslash_escape(text, &next);

        if (sf_is_low_surrogate(low)) {
            *at = next;
            return sf_join_surrogates(code, low);
        }
    }
    return sf_is_high_surrogate(code) || sf_is_low_surrogate(code) ? SF_REPLACEMENT_CHARACTER
                                                                   : code;
}

static uint32_t take_percent_escapes(struct sf_str text, size_t *at)
{
    char bytes[4];
    size_t count = 0;
    size_t used = 0;

    for (size_t i = *at; count < sizeof(bytes) && hex_at(text, i + 1, 2) >= 0 && text.ptr[i] == '%';
         i += 3)
        bytes[count++] = (char)hex_at(text, i + 1, 2);

    uint32_t code =
        count ? sf_utf8_next((struct sf_str){bytes, count}, &used) : SF_REPLACEMENT_CHARACTER;
    if (code == SF_REPLACEMENT_CHARACTER) {
        ++*at;
        return '%';
    }
    *at += 3 * used;
    return code;
}

/* A terminal's colour code ends in a letter, which is no part of the word that follows. */
static void skip_colour_code(struct sf_str text, size_t *at)
{
    size_t end = *at + 1;

    while (end < text.len && (sf_is_digit(text.ptr[end]) || text.ptr[end] == ';'))
        end++;
    if (end < text.len && text.ptr[*at] == '[' && text.ptr[end] == 'm')
        *at = end + 1;
}

static uint32_t take_character(struct sf_str text, size_t *at, enum escapes escapes)
{
    if (escapes == ESCAPES_IGNORED)
        return sf_utf8_next(text, at);
    if (text.ptr[*at] == '%')
        return take_percent_escapes(text, at);

    uint32_t code = text.ptr[*at] == '\\' ? take_unicode_escapes(text, at) : sf_utf8_next(text, at);
    if (code == '\033')
        skip_colour_code(text, at);
    return code;
}

/* Thai and Lao, then the scripts of China, Japan and Korea. */
bool is_unspaced_letter(uint32_t code)
{
    return ((code >= 0xE00 && code <= 0xEFF) || code >= 0x2E80) && sf_unicode_is_alnum(code);
}

static bool is_digit_at(const struct reading *reading, size_t at)
{
    return reading_code(reading, at) >= '0' && reading_code(reading, at) <= '9';
}

/* The T and the Z of 1985-03-04T09:00:00Z are punctuation. */
static bool is_mark_in_a_time(const struct reading *reading, size_t at)
{
    if (reading_code(reading, at) == 'T')
        return reading_code(reading, at - 3) == '-' && is_digit_at(reading, at - 1) &&
               is_digit_at(reading, at + 1) && reading_code(reading, at + 3) == ':';
    if (reading_code(reading, at) != 'Z' || !is_digit_at(reading, at - 1) ||
        sf_unicode_is_alnum(reading_code(reading, at + 1)))
        return false;
    while (is_digit_at(reading, at - 1) || reading_code(reading, at - 1) == '.')
        at--;
    return reading_code(reading, at - 1) == ':';
}

static bool is_in_a_word(const struct reading *reading, size_t at)
{
    return sf_unicode_is_alnum(reading_code(reading, at)) && !is_mark_in_a_time(reading, at);
}

static bool continues_word(const struct reading *reading, size_t at)
{
    return is_in_a_word(reading, at) && !is_unspaced_letter(reading_code(reading, at));
}

static struct word word_at(const struct reading *reading, struct sf_arena *arena, size_t first)
{
    size_t end = first + 1;

    while (continues_word(reading, first) && continues_word(reading, end))
        end++;

    char *lowercase = sf_arena_alloc(arena, 4 * (end - first));
    size_t len = 0;
    for (size_t at = first; at < end; at++)
        len += sf_utf8_encode(sf_unicode_lower(reading_code(reading, at)), lowercase + len);
    return (struct word){first, end, {lowercase, len}};
}

struct reading reading_of(struct sf_arena *arena, struct sf_str text, enum escapes escapes)
{
    struct reading reading = {.text = text};

    for (size_t at = 0; at < text.len;) {
        uint32_t start = (uint32_t)at;
        uint32_t code = take_character(text, &at, escapes);

        SF_PUSH(arena, &reading.characters, (struct character){code, start});
    }
    for (size_t at = 0; at < reading.characters.count; at++) {
        if (!is_in_a_word(&reading, at))
            continue;

        struct word word = word_at(&reading, arena, at);
        SF_PUSH(arena, &reading.words, word);
        at = word.end - 1;
    }
    return reading;
}

bool may_hold_escapes(struct sf_str text)
{
    return sf_str_contains(text, "\\") || sf_str_contains(text, "%");
}

struct sf_str reading_spelling(const struct reading *reading, size_t at)
{
    const struct character *characters = reading->characters.items;
    size_t end = at + 1 < reading->characters.count ? characters[at + 1].start : reading->text.len;

    return sf_str_slice(reading->text, characters[at].start, end);
}

struct sf_str reading_slice(const struct reading *reading, struct sf_arena *arena, size_t first,
                            size_t end)
{
    struct sf_buf text = {0};

    for (size_t at = first; at < end; at++)
        sf_utf8_put(&text, reading_code(reading, at));
    return sf_buf_finish(&text, arena);
}

bool reading_joins(const struct reading *reading, size_t at, const char *marks, size_t most)
{
    if (at == 0 || at >= reading->words.count)
        return false;

    size_t first = reading->words.items[at - 1].end;
    size_t end = reading->words.items[at].first;
    if (end == first || end - first > most)
        return false;
    for (size_t i = first; i < end; i++) {
        uint32_t code = reading_code(reading, i);

        /* Models and word processors write a fixed space or a dash for the plain one. */
        if (code == 0xA0 || code == 0x202F)
            code = ' ';
        else if (code >= 0x2010 && code <= 0x2013)
            code = '-';
        if (code >= 0x80 || !sf_is_one_of((char)code, marks))
            return false;
    }
    return true;
}

static size_t count_digits(const struct word *word)
{
    size_t count = 0;

    for (size_t i = 0; i < word->lowercase.len; i++)
        count += sf_is_digit(word->lowercase.ptr[i]);
    return count;
}

bool word_is_number(const struct word *word)
{
    return count_digits(word) == word->lowercase.len;
}

bool word_is_alphabetic(const struct word *word)
{
    return count_digits(word) == 0;
}
