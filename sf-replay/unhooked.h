/* Behind the proxy, a replayed reply makes the agent run the tools that it asks for. */
#ifndef SF_REPLAY_UNHOOKED_H
#define SF_REPLAY_UNHOOKED_H

#include "replayer.h"

/* Note the recording's hooks, and fail if its replies ask for tools that have none. */
SF_MUST_USE int unhooked_check_recording(struct replayer *replayer, struct sf_err *err);

/* The divergence, if serving this reply could make a tool run for real; else NULL. */
const struct sf_json *unhooked_check_reply(struct replayer *replayer, const struct sf_call *call,
                                           const struct sf_json *reply, struct sf_arena *arena);

#endif
