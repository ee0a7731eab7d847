/* The view of a record that paths and patterns search. */
#ifndef SF_HASH_UNFOLD_H
#define SF_HASH_UNFOLD_H

#include "json/json.h"

/*
 * `value` with each string that holds a JSON object or array parsed, and each integer that jq
 * would round made a string.
 */
const struct sf_json *unfold(struct sf_arena *arena, const struct sf_json *value);

#endif
