/*
 * Secrets that are named in text: JSON held in a string, a Python repr, a header, a .env file or
 * a query. Prose and source code use the same names, so a value without quotes needs more evidence.
 */
#include "redact/keys.h"
#include "redact/patterns.h"

struct name {
    struct sf_str text;
    enum sf_key_kind kind;
    bool is_quoted;
    bool is_technical; /* a variable, a header or a query parameter */
};

static struct name name_before(struct sf_str text, size_t end)
{
    struct name name = {0};

    for (; end > 0 && sf_is_one_of(text.ptr[end - 1], " \\\"'"); end--)
        name.is_quoted |= text.ptr[end - 1] != ' ';

    size_t start = end;
    while (start > 0 &&
           (sf_is_alnum(text.ptr[start - 1]) || sf_is_one_of(text.ptr[start - 1], "_-")))
        start--;
    if (start > 0 && start < end && text.ptr[start - 1] == '\\')
        start++; /* the letter of an escape such as \n */
    name.text = sf_str_slice(text, start, end);
    name.kind = sf_key_kind_of(name.text);
    name.is_technical =
        name.kind && (sf_is_variable_name(name.text) || sf_str_contains(name.text, "-") ||
                      (start > 0 && sf_is_one_of(text.ptr[start - 1], "?&;")));

    /* In a URL's query these two often hold a key, but the value has to look like one. */
    if (start > 0 && sf_is_one_of(text.ptr[start - 1], "?&") && text.ptr[end] == '=' &&
        (sf_str_is_nocase(name.text, "key") || sf_str_is_nocase(name.text, "token")))
        name.kind = SF_KEY_SECRET;
    return name;
}

/* `opening` is a quote with the backslashes that its depth of nesting gave it. */
static struct sf_span quoted_value(struct sf_str text, size_t start, struct sf_str opening)
{
    size_t slashes = 0;

    for (size_t at = start; at < text.len && text.ptr[at] != '\n'; at++) {
        if (text.ptr[at] == opening.ptr[opening.len - 1] &&
            /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): `opening` holds at least a quote */
            slashes % (2 * opening.len) == opening.len - 1)
            return (struct sf_span){start, at - (opening.len - 1)};
        slashes = text.ptr[at] == '\\' ? slashes + 1 : 0;
    }
    return (struct sf_span){0};
}

static struct sf_span bare_value(struct sf_str text, size_t start, struct name name)
{
    bool is_cookie = name.kind == SF_KEY_COOKIE;
    struct sf_str rest = sf_without_scheme(sf_str_from(text, start));
    bool has_scheme = rest.len < text.len - start;
    size_t len = 0;

    while (len < rest.len &&
           !sf_is_one_of(rest.ptr[len], is_cookie ? "\r\n\\\"'" : " \t\r\n\\\"'&,;()<>"))
        len++;

    struct sf_str value = sf_str_slice(rest, 0, len);
    if (name.is_quoted || len < 4 || sf_is_one_of(value.ptr[0], "$[{*=") ||
        sf_str_contains(value, "["))
        return (struct sf_span){0};

    bool is_secret = name.is_technical ||
                     (len >= SF_SHORTEST_SECRET && (has_scheme || sf_looks_generated(value)));
    if (is_cookie) {
        struct sf_str pairs = value;

        is_secret = !sf_str_contains(sf_str_cut(&pairs, '='), " ") && pairs.len;
    }
    start = text.len - rest.len;
    return is_secret ? (struct sf_span){start, start + len} : (struct sf_span){0};
}

static struct sf_span value_after(struct sf_str text, size_t start, struct name name)
{
    while (start < text.len && text.ptr[start] == ' ')
        start++;

    size_t quote = start;
    while (quote < text.len && text.ptr[quote] == '\\')
        quote++;
    if (quote < text.len && sf_is_one_of(text.ptr[quote], "\"'"))
        return quoted_value(text, quote + 1, sf_str_slice(text, start, quote + 1));
    return bare_value(text, start, name);
}

/* Whether `at` is the space in "--api-key value". */
static bool ends_option(struct sf_str text, size_t at)
{
    size_t start = at;

    if (text.ptr[at] != ' ' || sf_str_starts(sf_str_from(text, at), " -"))
        return false;
    while (start > 0 && (sf_is_lower(text.ptr[start - 1]) || text.ptr[start - 1] == '-'))
        start--;
    if (!sf_str_starts(sf_str_from(text, start), "--"))
        return false;

    /* In prose, an option is followed by a plain word. */
    struct sf_str next = sf_str_slice(text, at + 1, sf_token_end(text, at + 1, "_-"));
    return !sf_is_lowercase_word(next) || next.len >= SF_SHORTEST_SECRET;
}

struct sf_span sf_find_assignment(const struct sf_pattern *pattern, struct sf_str text, size_t from)
{
    (void)pattern;
    for (size_t at = from; at < text.len; at++) {
        if (text.ptr[at] != ':' && text.ptr[at] != '=' && !ends_option(text, at))
            continue;

        struct name name = name_before(text, at);
        if (name.kind == SF_KEY_ORDINARY)
            continue;

        struct sf_span span = value_after(text, at + 1, name);
        struct sf_str value = sf_without_scheme(sf_str_slice(text, span.start, span.end));
        /* In input("Password: ") the quote closes a prompt and opens nothing. */
        if (value.len && !sf_str_is(value, SF_REDACTED) &&
            (name.is_quoted || !sf_is_one_of(value.ptr[0], "),;} ")))
            return span;
    }
    return (struct sf_span){0};
}
