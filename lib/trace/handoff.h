/* Tool calls by which one role passes control to another. */
#ifndef SF_TRACE_HANDOFF_H
#define SF_TRACE_HANDOFF_H

#include "json/json.h"

/* A role's name without case, spaces or punctuation, as frameworks turn it into a tool's name. */
struct sf_str sf_role_stem(struct sf_arena *arena, struct sf_str name);

/*
 * The stem of X in a call of transfer_to_X or a like name; else absent. It is a handoff only if X
 * turns out to be a role. `arguments` may be NULL.
 */
struct sf_str sf_handoff_target(struct sf_arena *arena, struct sf_str tool,
                                const struct sf_json *arguments);

#endif
