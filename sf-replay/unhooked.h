/* Behind the proxy, a replayed reply makes the agent run the tools that it asks for. */
#ifndef SF_REPLAY_UNHOOKED_H
#define SF_REPLAY_UNHOOKED_H

#include "replayer.h"

/* Note the recording's hooks, and fail if it needs tools that have none. */
SF_MUST_USE int unhooked_check_recording(struct replayer *replayer, struct sf_err *err);

/* The divergence, if answering this call with `reply` could make a tool run for real; else NULL. */
const struct sf_json *unhooked_check_answer(struct replayer *replayer, const struct sf_call *call,
                                            const struct sf_json *reply, struct sf_arena *arena);

/* The divergence, if the run ended without a hook whose calls an update would then drop. */
const struct sf_json *unhooked_check_end(struct replayer *replayer, struct sf_arena *arena);

/* Count the tools with no hook that a reply asks for as called, so that expectations see them. */
void unhooked_note_reply(struct replayer *replayer, const struct sf_json *reply);

#endif
