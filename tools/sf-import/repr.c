/* A repr is rewritten as JSON text, token by token, so that there is still only one parser. */
#include "repr.h"

#include "base/utf8.h"
#include "values.h"

static bool take_code(struct sf_str *text, size_t digits, uint32_t *code)
{
    *code = 0;
    for (size_t i = 0; i < digits; i++) {
        if (i >= text->len || sf_hex_value(text->ptr[i]) < 0)
            return false;
        *code = *code * 16 + (uint32_t)sf_hex_value(text->ptr[i]);
    }
    *text = sf_str_from(*text, digits);
    if (*code > 0x10FFFF || sf_is_high_surrogate(*code) || sf_is_low_surrogate(*code))
        *code = SF_REPLACEMENT_CHARACTER;
    return true;
}

/* `*text` starts just after a backslash. These are all the escapes that repr writes. */
static bool take_escape(struct sf_str *text, struct sf_buf *out)
{
    static const char plain[128] = {['n'] = '\n',  ['r'] = '\r',  ['t'] = '\t',
                                    ['\\'] = '\\', ['\''] = '\'', ['"'] = '"'};
    static const unsigned char widths[128] = {['x'] = 2, ['u'] = 4, ['U'] = 8};
    unsigned char letter = text->len ? (unsigned char)text->ptr[0] : 0;
    uint32_t code;

    *text = sf_str_from(*text, 1);
    if (letter >= 128)
        return false;
    if (plain[letter])
        code = (uint32_t)plain[letter];
    else if (!widths[letter] || !take_code(text, widths[letter], &code))
        return false;
    sf_utf8_put(out, code);
    return true;
}

/* The text of the literal that opens `*text`, or absent. */
static struct sf_str take_string(struct sf_arena *arena, struct sf_str *text)
{
    char quote = text->ptr[0];
    struct sf_buf content = {0};

    *text = sf_str_from(*text, 1);
    while (text->len) {
        char next = text->ptr[0];

        *text = sf_str_from(*text, 1);
        if (next == quote)
            return sf_buf_finish(&content, arena);
        if (next != '\\')
            sf_buf_putc(&content, next);
        else if (!take_escape(text, &content))
            break;
    }
    sf_buf_release(&content);
    return SF_NO_STR;
}

static void take_word(struct sf_str *text, struct sf_buf *json)
{
    static const char *const words[][2] = {{"True", "true"}, {"False", "false"}, {"None", "null"}};
    size_t len = 0;

    while (len < text->len && (sf_is_alnum(text->ptr[len]) || sf_is_one_of(text->ptr[len], "+-._")))
        len++;

    struct sf_str word = sf_str_slice(*text, 0, SF_MAX(len, 1));
    bool is_key = sf_str_starts(sf_str_from(*text, word.len), ":");
    *text = sf_str_from(*text, word.len);
    for (size_t i = 0; i < SF_COUNT(words); i++)
        if (sf_str_is(word, words[i][0]))
            word = sf_str_of(words[i][1]);
    if (is_key)
        sf_json_write_string(json, word);
    else
        sf_buf_add(json, word);
}

static bool take_token(struct sf_arena *arena, struct sf_str *text, struct sf_buf *json)
{
    char first = text->ptr[0];

    if (first == '\'' || first == '"') {
        struct sf_str string = take_string(arena, text);

        sf_json_write_string(json, string);
        return string.ptr != NULL;
    }
    if (!sf_is_one_of(first, "()[]{},: \n")) {
        take_word(text, json);
        return true;
    }
    *text = sf_str_from(*text, 1);
    if (first == '(' || first == ')')
        sf_buf_putc(json, first == '(' ? '[' : ']');
    else if (first != ',' || !sf_str_starts(*text, ")")) /* a tuple of one ends in a comma */
        sf_buf_putc(json, first);
    return true;
}

const struct sf_json *repr_parse(struct sf_arena *arena, struct sf_str text)
{
    struct sf_buf json = {0};
    bool is_sound = true;

    while (is_sound && text.len)
        is_sound = take_token(arena, &text, &json);

    struct sf_str rewritten = sf_buf_finish(&json, arena);
    return is_sound ? parse_leniently(arena, rewritten) : NULL;
}

struct sf_str repr_field(struct sf_arena *arena, struct sf_str text, const char *name)
{
    struct sf_str label = sf_str_of(sf_arena_printf(arena, "%s=", name));

    for (size_t at = 0; (at = sf_str_find(text, label, at)) != SF_NOT_FOUND; at++) {
        struct sf_str rest = sf_str_from(text, at + label.len);

        if ((!at || sf_is_one_of(text.ptr[at - 1], " (")) && rest.len &&
            sf_is_one_of(rest.ptr[0], "'\""))
            return take_string(arena, &rest);
    }
    return SF_NO_STR;
}
