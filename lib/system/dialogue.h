/*
 * The tool calls that a run's model calls show: a response asks for one, and a later request holds
 * its result. Every request may repeat the whole history, so a result counts only while its call
 * waits for one.
 */
#ifndef SF_SYSTEM_DIALOGUE_H
#define SF_SYSTEM_DIALOGUE_H

#include "redact/redact.h"
#include "system/use.h"

/* One for each run. Start from {0}, and release the arena. */
struct sf_dialogue {
    struct sf_arena arena;
    /* In the order asked for. One without an outcome was only asked for. */
    SF_VEC(struct sf_tool_use *) uses;
    size_t waiting;
    struct sf_map by_id, by_content;
    struct sf_map request_marks; /* by the address of the request's node */
};

/* Take an event that `redactor` has redacted. Only model requests and responses matter. */
void sf_dialogue_add(struct sf_dialogue *dialogue, const struct sf_event *event,
                     struct sf_redactor *redactor, struct sf_arena *scratch);

#endif
