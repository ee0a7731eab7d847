/* Putting stand-ins in the place of the values that a dictionary holds. */
#ifndef SF_HASH_REPLACE_H
#define SF_HASH_REPLACE_H

#include "dictionary.h"
#include "json/json.h"

/*
 * `value` itself if it holds none, else a changed copy in `arena`. Only letters and digits change,
 * so JSON that is held in a string keeps its spacing and its escapes.
 */
const struct sf_json *replace_within(const struct dictionary *dictionary, struct sf_arena *arena,
                                     const struct sf_json *value);

/* The same for an id, which is spared a value so short that it could be there by chance. */
const struct sf_json *replace_in_id(const struct dictionary *dictionary, struct sf_arena *arena,
                                    const struct sf_json *id);

/* The same for a JSON Pointer, which follows the keys. */
const struct sf_json *replace_in_path(const struct dictionary *dictionary, struct sf_arena *arena,
                                      const struct sf_json *path);

#endif
