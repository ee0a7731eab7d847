/*
 * A model call's payloads as turns to read:
 * [{"role","text","calls":[{"name","arguments"}],"json"}]. A turn with neither text nor calls has
 * its "json" instead. A payload of an unknown shape has none.
 */
#ifndef SF_PAGE_CHAT_H
#define SF_PAGE_CHAT_H

#include "json/json.h"

const struct sf_json *sf_chat_of_request(struct sf_arena *arena, const struct sf_json *input);
const struct sf_json *sf_chat_of_response(struct sf_arena *arena, const struct sf_json *output);

#endif
