/* A model's reply, out of whatever shape an export gave it, and into the one that a client expects.
 */
#ifndef SF_ADOPT_REPLY_H
#define SF_ADOPT_REPLY_H

#include "trace/call.h"
#include "trace/conversation.h"
#include "trace/usage.h"

struct reply {
    const struct sf_json *recorded; /* the output as the trace has it */
    struct sf_str text;
    sf_requested_call_list calls;
    struct sf_usage usage;
    bool is_amended;   /* from the tool calls after it, so that `recorded` is not all of it */
    bool is_cut_short; /* the tokens ran out */
};

struct reply reply_read(const struct sf_call *call, struct sf_arena *arena);

struct shape {
    const char *name;
    /* Whether a recorded output has this shape already, with all that a client needs. */
    bool (*fits)(const struct sf_json *output);
    /* `number` tells replies apart. NULL for a shape that cannot be made from text and calls. */
    const struct sf_json *(*build)(const struct reply *reply, const struct sf_json *model,
                                   size_t number, struct sf_arena *arena);
};

/* The shape that the maker of this request expects; NULL if only the agent's own code knows. */
const struct shape *shape_expected_by(const struct sf_event *request);

#endif
