#include "base/str.h"

int sf_str_compare(struct sf_str a, struct sf_str b)
{
    size_t shared = a.len < b.len ? a.len : b.len;
    int order = shared ? memcmp(a.ptr, b.ptr, shared) : 0;

    return order ? order : (a.len > b.len) - (a.len < b.len);
}

int sf_str_order(const void *a, const void *b)
{
    return sf_str_compare(*(const struct sf_str *)a, *(const struct sf_str *)b);
}

bool sf_str_starts(struct sf_str text, const char *prefix)
{
    return sf_str_is(sf_str_slice(text, 0, strlen(prefix)), prefix);
}

bool sf_str_ends(struct sf_str text, const char *suffix)
{
    size_t len = strlen(suffix);

    return text.len >= len && sf_str_is(sf_str_from(text, text.len - len), suffix);
}

bool sf_str_starts_nocase(struct sf_str text, const char *prefix)
{
    for (size_t i = 0; prefix[i]; i++)
        if (i >= text.len || sf_to_lower(text.ptr[i]) != sf_to_lower(prefix[i]))
            return false;
    return true;
}

bool sf_str_is_nocase(struct sf_str text, const char *word)
{
    return text.len == strlen(word) && sf_str_starts_nocase(text, word);
}

bool sf_str_contains(struct sf_str text, const char *needle)
{
    return sf_str_find(text, sf_str_of(needle), 0) != SF_NOT_FOUND;
}

bool sf_str_skip(struct sf_str *text, const char *prefix)
{
    if (!sf_str_starts(*text, prefix))
        return false;
    *text = sf_str_from(*text, strlen(prefix));
    return true;
}

size_t sf_str_find(struct sf_str text, struct sf_str needle, size_t from)
{
    if (!text.ptr || !needle.ptr || from > text.len)
        return SF_NOT_FOUND;

    const char *hit = memmem(text.ptr + from, text.len - from, needle.ptr, needle.len);
    return hit ? (size_t)(hit - text.ptr) : SF_NOT_FOUND;
}

struct sf_str sf_str_cut(struct sf_str *text, char separator)
{
    size_t at = sf_str_find(*text, (struct sf_str){&separator, 1}, 0);
    struct sf_str head = sf_str_slice(*text, 0, at);

    *text = at == SF_NOT_FOUND ? SF_NO_STR : sf_str_from(*text, at + 1);
    return head;
}

struct sf_str sf_str_trim(struct sf_str text)
{
    while (text.len && sf_is_space(text.ptr[text.len - 1]))
        text.len--;
    while (text.len && sf_is_space(text.ptr[0]))
        text = sf_str_from(text, 1);
    return text;
}

int sf_str_index(struct sf_str text, const char *const *words)
{
    for (int i = 0; words[i]; i++)
        if ((!text.len || text.ptr[0] == words[i][0]) && sf_str_is(text, words[i]))
            return i;
    return -1;
}
