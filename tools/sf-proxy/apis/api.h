/* The APIs that stream: from frames to the response that they add up to, and back. */
#ifndef SF_PROXY_APIS_API_H
#define SF_PROXY_APIS_API_H

#include "../sse.h"
#include "trace/proxied.h"

struct stream {
    struct sf_buf *out;
    struct sf_arena *arena;
    const struct sf_json *request;
    bool is_cut_off; /* leave out the frames that end it */
};

struct api {
    const char *endpoint;
    /* Whether the stream is whole with this frame. */
    bool (*is_last)(const struct frame *frame);
    /* `values` holds the frames' JSON, of a stream that may be cut off. NULL if nothing began. */
    const struct sf_json *(*assemble)(struct sf_arena *arena, const struct sf_json *values);
    void (*put_stream)(const struct stream *stream, const struct sf_json *response);
};

extern const struct api chat_api, responses_api, messages_api;

/* NULL for an endpoint whose streams we do not know. */
const struct api *api_at(struct sf_str endpoint);

/* Whether a frame reports a failure in the middle of a stream. */
bool frame_is_error(const struct frame *frame);

/* --- For the APIs themselves. --- */

/* A copy of `object` that can be changed; an empty one if it is no object. */
struct sf_json *edit_object(struct sf_arena *arena, const struct sf_json *object);

/* {"type":TYPE} */
struct sf_json *typed(struct sf_arena *arena, const char *type);

static inline bool has_type(const struct sf_json *object, const char *type)
{
    return sf_str_is(sf_json_get_text(object, "type"), type);
}

/* Put each member of `newer` that is not null or empty, or is new, over `object`. */
void overlay(struct sf_arena *arena, struct sf_json *object, const struct sf_json *newer);

/* The value that `deltas` add up to: texts and lists are joined, and so are items of one "index".
 */
const struct sf_json *join_deltas(struct sf_arena *arena, const struct sf_json *deltas);

/* The objects of `list` that have one `key`, as an array for each value, in order of appearance. */
const struct sf_json *group_by(struct sf_arena *arena, const struct sf_json *list, const char *key);

#endif
