/* Changing parts of a value. What is not changed is shared, and keeps its number text. */
#ifndef SF_NOISE_PATHS_H
#define SF_NOISE_PATHS_H

#include "json/json.h"

/* Returns what takes the place of `value`. */
typedef const struct sf_json *sf_change_fn(void *context, struct sf_arena *arena,
                                           const struct sf_json *value);

/* `value` with each scalar changed; `value` itself if none was. */
const struct sf_json *sf_map_leaves(struct sf_arena *arena, const struct sf_json *value,
                                    sf_change_fn *change, void *context);

/*
 * The same for what stands at `paths`, an array of the arrays that jq's path() gives. A change
 * that returns NULL removes the member or item.
 */
const struct sf_json *sf_map_paths(struct sf_arena *arena, const struct sf_json *value,
                                   const struct sf_json *paths, sf_change_fn *change,
                                   void *context);

#endif
