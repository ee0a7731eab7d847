/* Text as a pointer and a length. A slice owns nothing, may hold NUL and need not end in one. */
#ifndef SF_BASE_STR_H
#define SF_BASE_STR_H

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

struct sf_str {
    const char *ptr; /* NULL means "absent", which reads as empty */
    size_t len;
};

#define SF_STR(literal) ((struct sf_str){"" literal, sizeof(literal) - 1})
#define SF_BYTES_OF(variable) ((struct sf_str){(const char *)&(variable), sizeof(variable)})
#define SF_NO_STR ((struct sf_str){NULL, 0})
#define SF_NOT_FOUND ((size_t)-1)

/* The arguments of a "%.*s" conversion. */
#define SF_FMT(text) (int)(text).len, (text).ptr ? (text).ptr : ""

static inline struct sf_str sf_str_of(const char *text)
{
    return (struct sf_str){text, text ? strlen(text) : 0};
}

static inline bool sf_str_equal(struct sf_str a, struct sf_str b)
{
    if (a.len != b.len)
        return false;
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): absent text has no length */
    return a.len == 0 || (a.ptr[0] == b.ptr[0] && memcmp(a.ptr, b.ptr, a.len) == 0);
}

static inline bool sf_str_is(struct sf_str text, const char *word)
{
    return sf_str_equal(text, sf_str_of(word));
}

/* The bytes from `from` up to `to`; both are clamped to the text. */
static inline struct sf_str sf_str_slice(struct sf_str text, size_t from, size_t to)
{
    if (!text.ptr)
        return (struct sf_str){0};
    to = to < text.len ? to : text.len;
    from = from < to ? from : to;
    return (struct sf_str){text.ptr + from, to - from};
}

static inline struct sf_str sf_str_from(struct sf_str text, size_t from)
{
    return sf_str_slice(text, from, text.len);
}

/* `text` unless it is empty, else `fallback`. */
static inline struct sf_str sf_str_or(struct sf_str text, struct sf_str fallback)
{
    return text.len ? text : fallback;
}

/* ASCII classes that, unlike <ctype.h>, take any char and ignore the locale. */
static inline bool sf_is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline bool sf_is_upper(char c)
{
    return c >= 'A' && c <= 'Z';
}

static inline bool sf_is_lower(char c)
{
    return c >= 'a' && c <= 'z';
}

static inline bool sf_is_alnum(char c)
{
    return sf_is_digit(c) || sf_is_upper(c) || sf_is_lower(c);
}

static inline bool sf_is_space(char c)
{
    return c == ' ' || c == '\n' || c == '\r' || c == '\t';
}

static inline bool sf_is_one_of(char c, const char *set)
{
    for (; *set; set++)
        if (*set == c)
            return true;
    return false;
}

static inline char sf_to_lower(char c)
{
    return (char)(sf_is_upper(c) ? c - 'A' + 'a' : c);
}

/* The value of a hexadecimal digit, or -1. */
static inline int sf_hex_value(char c)
{
    if (sf_is_digit(c))
        return c - '0';
    c = sf_to_lower(c);
    return c >= 'a' && c <= 'f' ? c - 'a' + 10 : -1;
}

/* Byte order, which for UTF-8 is code point order. */
int sf_str_compare(struct sf_str a, struct sf_str b);
/* The same, as a qsort comparator for anything that begins with a struct sf_str. */
int sf_str_order(const void *a, const void *b);

bool sf_str_starts(struct sf_str text, const char *prefix);
bool sf_str_ends(struct sf_str text, const char *suffix);
bool sf_str_starts_nocase(struct sf_str text, const char *prefix);
bool sf_str_is_nocase(struct sf_str text, const char *word);
bool sf_str_contains(struct sf_str text, const char *needle);

/* If `*text` starts with `prefix`, step over it and return true. */
bool sf_str_skip(struct sf_str *text, const char *prefix);

/* The offset of the first `needle` at or after `from`, or SF_NOT_FOUND. */
size_t sf_str_find(struct sf_str text, struct sf_str needle, size_t from);

/* Return what precedes the first `separator` and leave the rest, or SF_NO_STR, in `*text`. */
struct sf_str sf_str_cut(struct sf_str *text, char separator);

struct sf_str sf_str_trim(struct sf_str text);

/* The position of `text` in a list that ends with NULL, or -1. */
int sf_str_index(struct sf_str text, const char *const *words);

#endif
