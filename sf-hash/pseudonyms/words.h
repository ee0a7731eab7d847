/* Text as a row of words, read through the escapes of any JSON, repr or URL that it holds. */
#ifndef SF_HASH_WORDS_H
#define SF_HASH_WORDS_H

#include "base/buf.h"

struct character {
    uint32_t code;
    uint32_t start; /* where its spelling begins in the text */
};

/* A run of letters and digits. In a script without spaces, each letter is one. */
struct word {
    size_t first, end; /* among the characters */
    struct sf_str lowercase;
};

struct reading {
    struct sf_str text;
    SF_VEC(struct character) characters;
    SF_VEC(struct word) words;
};

enum escapes {
    ESCAPES_UNDONE, /* \n, \u00e9 and %40 are one character, behind any number of backslashes */
    ESCAPES_IGNORED,
};

struct reading reading_of(struct sf_arena *arena, struct sf_str text, enum escapes escapes);

/* Whether the two ways to read `text` could differ. */
bool may_hold_escapes(struct sf_str text);

/* The character at `at`, or 0 if that is outside the text on either side. */
static inline uint32_t reading_code(const struct reading *reading, size_t at)
{
    return at < reading->characters.count ? reading->characters.items[at].code : 0;
}

/* How the character at `at` is written. */
struct sf_str reading_spelling(const struct reading *reading, size_t at);

/* The characters from `first` up to `end`, without escapes. */
struct sf_str reading_slice(const struct reading *reading, struct sf_arena *arena, size_t first,
                            size_t end);

/* Whether the word numbered `at` follows another, with one to `most` of `marks` between them. */
bool reading_joins(const struct reading *reading, size_t at, const char *marks, size_t most);

bool is_unspaced_letter(uint32_t code);
bool word_is_number(const struct word *word);
bool word_is_alphabetic(const struct word *word);

#endif
