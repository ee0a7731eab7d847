/* Stepfork's string rules, with the Unicode classes and case folding of Python's re module. */
#include "base/unicode.h"
#include "base/utf8.h"
#include "redact/hints.h"
#include "redact/patterns.h"

enum {
    SHORTEST_TOKEN = 8
};

static bool is_bearer_character(uint32_t code)
{
    if (code < 0x80)
        return sf_is_alnum((char)code) || sf_is_one_of((char)code, "._~+/=-");
    /* These four fold to ASCII letters when case is ignored. */
    return code == 0x130 || code == 0x131 || code == 0x17F || code == 0x212A;
}

/* Step `*at` over the characters of a class, and return how many there were. */
static size_t skip_class(struct sf_str text, size_t *at, bool (*is_member)(uint32_t))
{
    size_t count = 0;

    for (size_t next = *at; next < text.len && is_member(sf_utf8_next(text, &next)); count++)
        *at = next;
    return count;
}

struct sf_span sf_find_bearer_token(struct sf_str text, size_t from, size_t *word)
{
    for (*word = from; *word < text.len; ++*word) {
        size_t start = *word + strlen("bearer");

        if (sf_to_lower(text.ptr[*word]) != 'b' ||
            !sf_str_starts_nocase(sf_str_from(text, *word), "bearer") ||
            !skip_class(text, &start, sf_unicode_is_space))
            continue;

        size_t end = start;
        if (skip_class(text, &end, is_bearer_character) >= SHORTEST_TOKEN)
            return (struct sf_span){start, end};
    }
    return (struct sf_span){0};
}

static struct sf_span find_bearer(const struct sf_pattern *pattern, struct sf_str text, size_t from)
{
    size_t word;

    (void)pattern;
    return sf_find_bearer_token(text, from, &word);
}

static bool is_word_at(struct sf_str text, size_t at)
{
    if (at >= text.len)
        return false;

    uint32_t code = sf_utf8_next(text, &at);
    return code == '_' || sf_unicode_is_alnum(code);
}

static bool is_boundary(struct sf_str text, size_t at)
{
    return (at > 0 && is_word_at(text, sf_utf8_start(text, at - 1))) != is_word_at(text, at);
}

static struct sf_span find_prefixed(const struct sf_pattern *pattern, struct sf_str text,
                                    size_t from)
{
    struct sf_str prefix = sf_str_of(pattern->prefix);

    for (size_t at = from; (at = sf_str_find(text, prefix, at)) != SF_NOT_FOUND; at++) {
        if (!is_boundary(text, at))
            continue;
        for (size_t end = sf_token_end(text, at, pattern->extras);
             end >= at + prefix.len + pattern->least; end--)
            if (is_boundary(text, end))
                return (struct sf_span){at, end};
    }
    return (struct sf_span){0};
}

/* Stepfork's first pass, for "authorization: bearer", finds nothing that its second would not. */
static const struct sf_pattern patterns[] = {
    {SF_HINT_BEARER, .find = find_bearer},
    {SF_HINT_SK, find_prefixed, "sk-", "_-", SHORTEST_TOKEN},
    {SF_HINT_GITHUB, find_prefixed, "ghp_", "_", SHORTEST_TOKEN},
    {SF_HINT_GITHUB, find_prefixed, "gho_", "_", SHORTEST_TOKEN},
    {SF_HINT_GITHUB, find_prefixed, "github_pat_", "_", SHORTEST_TOKEN},
    {0},
};

struct sf_str sf_patterns_compat(struct sf_arena *arena, struct sf_str text, unsigned hints)
{
    return sf_patterns_apply(patterns, arena, text, hints, NULL);
}
