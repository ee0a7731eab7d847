/*
 * One run's personal values and their stand-ins. A value is a row of words, whatever their case
 * and whatever stands between them. Each word has its own stand-in, so that a name and the address
 * made from it still belong together.
 */
#ifndef SF_HASH_DICTIONARY_H
#define SF_HASH_DICTIONARY_H

#include "base/map.h"
#include "contacts.h"
#include "key.h"

/* A name may also be a common word, such as Will or Max. A later one outranks an earlier. */
enum reach {
    NOWHERE, /* only the start of longer values */
    WHERE_CAPITALIZED,
    EXCEPT_IN_LOWERCASE_KEYS,
    EVERYWHERE,
};

/* A node of the tree of values, reached by their words in lowercase. */
struct entry {
    struct sf_map next;
    enum reach reach;
    const struct sf_str *stand_ins; /* for each word on the way here, with as many characters */
};

/* Set `key`, and leave the rest zero. Release the arena. */
struct dictionary {
    const struct pseudonym_key *key;

    struct sf_arena arena;
    struct entry values;
    struct entry kept;       /* values that stand for themselves */
    struct sf_map phones;    /* from a number's last digits to those of its stand-in */
    struct sf_map stand_ins; /* of words */
    struct sf_map taken;
};

/* The value will be neither added nor replaced. Call it before anything is added. */
void dictionary_keep(struct dictionary *dictionary, struct sf_str text);

/* Both return whether there is something to replace: it has a word, and is not to be kept. */
bool dictionary_add(struct dictionary *dictionary, const struct reading *reading,
                    struct phrase value);
bool dictionary_add_phone(struct dictionary *dictionary, const struct reading *reading,
                          struct phrase number);

#endif
