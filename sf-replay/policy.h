/* Which calls may run for real. Only the user can allow one; a bundle can only hold one back. */
#ifndef SF_REPLAY_POLICY_H
#define SF_REPLAY_POLICY_H

#include "replayer.h"

/* Fails if a tool or model that is allowed live is not in the recording. */
SF_MUST_USE int policy_check_options(const struct replayer *replayer, struct sf_err *err);

/* The divergence, if the mode refuses every call; else NULL. */
const struct sf_json *policy_refuse_all(const struct replayer *replayer,
                                        const struct sf_event *live, struct sf_arena *arena);

bool policy_allows_tool(const struct replayer *replayer, struct sf_str name);

/* Whether a call that the recording cannot answer may run. */
bool policy_allows_new_call(const struct replayer *replayer, const struct sf_event *live,
                            struct sf_arena *arena);

/* Whether this call's model is asked for real in the recorded call's place, with any input. */
bool policy_frees_input(const struct replayer *replayer, const struct sf_event *request,
                        struct sf_arena *arena);

/* The divergence, if either call's own policy forbids it, or needs asking too late; else
 * NULL. */
const struct sf_json *policy_hold_back(const struct replayer *replayer,
                                       const struct sf_event *recorded, const struct sf_event *live,
                                       struct sf_arena *arena);

/* For a call that matches: SF_EXECUTE, SF_DIVERGED, or SF_RETURN to mean "from the recording". */
struct sf_answer policy_decide(struct replayer *replayer, const struct sf_event *recorded,
                               const struct sf_event *live, struct sf_arena *arena);

#endif
