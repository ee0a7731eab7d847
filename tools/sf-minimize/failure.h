/* Telling one failure from another, without the counts and values that shrinking changes. */
#ifndef SF_MINIMIZE_FAILURE_H
#define SF_MINIMIZE_FAILURE_H

#include "session/captured.h"

/* Of a replay. Empty if it passed. */
struct sf_str failure_of_replay(const struct sf_capture *capture, struct sf_arena *arena);

/* Of the user's own command, whatever its status. */
struct sf_str failure_of_command(const struct sf_capture *capture, struct sf_arena *arena);

#endif
