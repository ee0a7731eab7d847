/* Server-sent events whose data is JSON. */
#ifndef SF_PROXY_SSE_H
#define SF_PROXY_SSE_H

#include "json/json.h"

struct frame {
    struct sf_str event;         /* may be absent */
    struct sf_str text;          /* its data lines, joined */
    const struct sf_json *value; /* NULL if that is not JSON */
};

/* Start from {0}. */
struct sse_reader {
    SF_VEC(struct frame) frames;
    struct sf_buf line;
    struct sf_buf data;
    struct sf_str event;
    bool follows_cr;
};

/* Take the next bytes, cut anywhere. A frame counts once its blank line has come. */
void sse_feed(struct sse_reader *reader, struct sf_arena *arena, struct sf_str bytes);

/* The frames stay, since they live in the arena. */
void sse_release(struct sse_reader *reader);

/* One frame. `event` may be absent. */
void sse_put(struct sf_buf *out, struct sf_str event, const struct sf_json *value);

/* A frame that is named after its "type". */
void sse_put_typed(struct sf_buf *out, const struct sf_json *value);

#endif
