/* The events of an updated bundle: the recorded ones that still hold, and this run's for the rest.
 */
#ifndef SF_REPLAY_MERGE_H
#define SF_REPLAY_MERGE_H

#include "replayer.h"

struct merged {
    sf_event_list events;
    SF_VEC(const struct sf_call *) moved; /* the recorded calls that are kept, but elsewhere */
};

/*
 * Kept events keep their ids, times and, where the order allows, their steps. With `keeps_end`, the
 * run's output is the recorded one. It all lives in the replayer's arena.
 */
struct merged merge_events(struct replayer *replayer, const sf_event_list *live, bool keeps_end);

/* Whether a recorded call stays, as one that was made or as part of one that was answered. */
bool merge_keeps_call(const struct sf_call *call);

#endif
