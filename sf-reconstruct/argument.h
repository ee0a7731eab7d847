/* The values that one argument of a tool has had. */
#ifndef SF_RECONSTRUCT_ARGUMENT_H
#define SF_RECONSTRUCT_ARGUMENT_H

#include "model.h"

void argument_add(struct argument *argument, struct sf_arena *arena, const struct sf_json *value);

/* Add a later shard's profile. The digests of its distinct values must be added after this. */
void argument_merge(struct argument *argument, struct sf_arena *arena,
                    const struct sf_json *profile);

/* Its ArgumentProfile. */
const struct sf_json *argument_to_json(const struct argument *argument, struct sf_arena *arena);

/* Its JSON Schema. */
const struct sf_json *argument_schema(const struct argument *argument, struct sf_arena *arena);

#endif
