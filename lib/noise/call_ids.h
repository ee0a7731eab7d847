/* What a client, not its agent, decides about a conversation. */
#ifndef SF_NOISE_CALL_IDS_H
#define SF_NOISE_CALL_IDS_H

#include "json/json.h"

/*
 * A model request with its tool calls numbered in place of their ids, and each run of tool results
 * in the order of their calls. A result whose call is not in the request keeps its id.
 */
const struct sf_json *sf_number_call_ids(struct sf_arena *arena, const struct sf_json *input);

#endif
