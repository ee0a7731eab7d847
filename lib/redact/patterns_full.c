/* The string rules of the full level. Each needs a fragment in hints.c. */
#include "redact/hints.h"
#include "redact/patterns.h"
#include "redact/redact.h"

/* In JSON or a URL held within a string, an escape such as \n or %20 ends a word too. */
static bool starts_word(struct sf_str text, size_t at)
{
    if (at == 0 || !sf_is_alnum(text.ptr[at - 1]))
        return at == 0 || text.ptr[at - 1] != '_';
    return (at >= 2 && text.ptr[at - 2] == '\\') || (at >= 3 && text.ptr[at - 3] == '%');
}

/* The next word that starts with the prefix and is long enough. */
static struct sf_span find_prefixed(const struct sf_pattern *pattern, struct sf_str text,
                                    size_t from)
{
    struct sf_str prefix = sf_str_of(pattern->prefix);

    for (size_t at = from; (at = sf_str_find(text, prefix, at)) != SF_NOT_FOUND; at++) {
        size_t body = at + prefix.len;

        if (!starts_word(text, at))
            continue;

        size_t end = sf_token_end(text, body, pattern->extras);
        while (end > body && sf_is_one_of(text.ptr[end - 1], "-."))
            end--;
        if (end - body >= pattern->least)
            return (struct sf_span){at, end};
    }
    return (struct sf_span){0};
}

static struct sf_span find_aws_key(const struct sf_pattern *pattern, struct sf_str text,
                                   size_t from)
{
    struct sf_span key;

    for (; (key = find_prefixed(pattern, text, from)).end; from = key.end) {
        size_t at = key.start;

        while (at < key.end && !sf_is_lower(text.ptr[at]))
            at++;
        if (at == key.end && key.end - key.start == strlen(pattern->prefix) + pattern->least)
            break;
    }
    return key;
}

/* Three parts joined by dots, the first of them JSON in base64. */
static struct sf_span find_jwt(const struct sf_pattern *pattern, struct sf_str text, size_t from)
{
    struct sf_span token;

    for (; (token = find_prefixed(pattern, text, from)).end; from = token.end) {
        struct sf_str rest = sf_str_slice(text, token.start, token.end);

        sf_str_cut(&rest, '.');
        if (sf_str_starts(rest, "eyJ") || sf_str_contains(rest, "."))
            break;
    }
    return token;
}

/* Stepfork's rule, but for a lowercase word after one that only ends in "bearer". */
static struct sf_span find_bearer(const struct sf_pattern *pattern, struct sf_str text, size_t from)
{
    struct sf_span token;
    size_t word;

    (void)pattern;
    for (; (token = sf_find_bearer_token(text, from, &word)).end; from = token.start) {
        size_t at = token.start;

        while (at < token.end && (sf_is_lower(text.ptr[at]) || text.ptr[at] == '.'))
            at++;
        if (at < token.end || word == 0 || !sf_is_alnum(text.ptr[word - 1]) ||
            starts_word(text, word))
            break;
    }
    return token;
}

static struct sf_span find_private_key(const struct sf_pattern *pattern, struct sf_str text,
                                       size_t from)
{
    struct sf_str begin = sf_str_of(pattern->prefix);

    for (size_t at = from; (at = sf_str_find(text, begin, at)) != SF_NOT_FOUND; at++) {
        size_t body = sf_token_end(text, at + begin.len, " ");

        if (!sf_str_contains(sf_str_slice(text, at, body), "PRIVATE KEY"))
            continue;

        size_t footer = sf_str_find(text, SF_STR("-----END "), body);
        if (footer == SF_NOT_FOUND) /* a key that was cut off is still a secret */
            return (struct sf_span){at, sf_token_end(text, body, "-+/=\r\n\\")};

        size_t end = sf_token_end(text, footer + strlen("-----END "), " ");
        return (struct sf_span){at, end + (sf_str_starts(sf_str_from(text, end), "-----") ? 5 : 0)};
    }
    return (struct sf_span){0};
}

/* The password of scheme://user:password@host. */
static struct sf_span find_url_password(const struct sf_pattern *pattern, struct sf_str text,
                                        size_t from)
{
    (void)pattern;
    for (size_t at = from; (at = sf_str_find(text, SF_STR("://"), at)) != SF_NOT_FOUND; at++) {
        size_t colon = 0;
        size_t sign = 0;

        for (size_t i = at + 3; i < text.len && !sf_is_one_of(text.ptr[i], "/?\"<>\\ \t\r\n");
             i++) {
            if (text.ptr[i] == ':' && !colon)
                colon = i;
            if (text.ptr[i] == '@')
                sign = i;
        }
        if (colon && sign > colon + 1 &&
            !sf_str_is(sf_str_slice(text, colon + 1, sign), SF_REDACTED))
            return (struct sf_span){colon + 1, sign};
    }
    return (struct sf_span){0};
}

/* What follows the prefix, which stays. */
static struct sf_span find_after_prefix(const struct sf_pattern *pattern, struct sf_str text,
                                        size_t from)
{
    struct sf_span found = find_prefixed(pattern, text, from);

    found.start += strlen(pattern->prefix);
    return found;
}

static const struct sf_pattern patterns[] = {
    {SF_HINT_PEM, find_private_key, .prefix = "-----BEGIN "},
    {SF_HINT_BEARER, .find = find_bearer},
    {SF_HINT_SK, find_prefixed, "sk-", "_-", 8},
    {SF_HINT_GITHUB, find_prefixed, "ghp_", "_", 8},
    {SF_HINT_GITHUB, find_prefixed, "gho_", "_", 8},
    {SF_HINT_GITHUB, find_prefixed, "ghs_", "_", 8},
    {SF_HINT_GITHUB, find_prefixed, "ghu_", "_", 8},
    {SF_HINT_GITHUB, find_prefixed, "ghr_", "_", 8},
    {SF_HINT_GITHUB, find_prefixed, "github_pat_", "_", 8},
    {SF_HINT_VENDOR, find_aws_key, "AKIA", "", 16},
    {SF_HINT_VENDOR, find_aws_key, "ASIA", "", 16},
    {SF_HINT_VENDOR, find_prefixed, "AIza", "_-", 30},
    {SF_HINT_VENDOR, find_prefixed, "ya29.", "_-.", 20},
    {SF_HINT_VENDOR, find_prefixed, "xoxa-", "-", 10},
    {SF_HINT_VENDOR, find_prefixed, "xoxb-", "-", 10},
    {SF_HINT_VENDOR, find_prefixed, "xoxe-", "-", 10},
    {SF_HINT_VENDOR, find_prefixed, "xoxp-", "-", 10},
    {SF_HINT_VENDOR, find_prefixed, "xoxr-", "-", 10},
    {SF_HINT_VENDOR, find_prefixed, "xoxs-", "-", 10},
    {SF_HINT_VENDOR, find_prefixed, "xapp-", "-", 10},
    {SF_HINT_VENDOR, find_prefixed, "sk_live_", "", 10},
    {SF_HINT_VENDOR, find_prefixed, "sk_test_", "", 10},
    {SF_HINT_VENDOR, find_prefixed, "rk_live_", "", 10},
    {SF_HINT_VENDOR, find_prefixed, "glpat-", "_-", 16},
    {SF_HINT_VENDOR, find_prefixed, "hf_", "", 30},
    {SF_HINT_JWT, find_jwt, "eyJ", "_-.", 16},
    {SF_HINT_URL, .find = find_url_password},
    {SF_HINT_URL, find_after_prefix, "https://hooks.slack.com/services/", "/", 20},
    {SF_HINT_KEY_NAME, .find = sf_find_assignment},
    {0},
};

struct sf_str sf_patterns_full(struct sf_arena *arena, struct sf_str text, unsigned hints,
                               struct sf_known_secrets *known)
{
    return sf_patterns_apply(patterns, arena, text, hints, known);
}
