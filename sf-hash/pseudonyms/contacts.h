/* Finding email addresses and phone numbers by their shape. */
#ifndef SF_HASH_CONTACTS_H
#define SF_HASH_CONTACTS_H

#include "words.h"

/* The words from `first` up to `end`; an `end` of 0 if none was found. */
struct phrase {
    size_t first, end;
};

/* Each gives the first that starts at or after the word numbered `from`. */
struct phrase find_email(const struct reading *reading, size_t from);
/* `key` is the one that the text stands under, which may say that it is a phone number. */
struct phrase find_phone(const struct reading *reading, size_t from, struct sf_str key);

/* Whether a key or a word says that a phone number follows. */
bool names_a_phone(struct sf_str name);

/* A number is known by its last digits, which are the same with or without a country's code. */
enum {
    PHONE_DIGITS = 7
};

struct phone_ending {
    char digits[PHONE_DIGITS];
    size_t places[PHONE_DIGITS]; /* among the characters */
};

/* The digits up to the end of the word numbered `last`. False if there are too few. */
bool phone_ending_at(const struct reading *reading, size_t last, struct phone_ending *ending);

#endif
