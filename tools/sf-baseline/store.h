/* The folder of baselines, laid out as Stepfork's: one bundle for each, called NAME.sftrace. */
#ifndef SF_BASELINE_STORE_H
#define SF_BASELINE_STORE_H

#include "examine.h"

#define DEFAULT_STORE ".stepfork/baselines"

struct store {
    const char *folder;
    struct sf_arena *arena;
    struct sf_warner warner;
};

/* Copy a bundle in under a name that is still free. Returns as store_find does. */
const struct sf_json *store_save(const struct store *store, const char *name, const char *bundle,
                                 struct sf_err *err);

/* The baseline's summary once it has been examined, or NULL. */
const struct sf_json *store_find(const struct store *store, const char *name, struct sf_err *err);

/* Unchecked, in the order of their files. A folder that is not there has none. */
SF_MUST_USE int store_names(const struct store *store, sf_word_list *names, struct sf_err *err);

#endif
