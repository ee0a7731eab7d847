/* A model call that a hook announced and then made through the proxy is one call, not two. */
#ifndef SF_SESSION_OVERLAP_H
#define SF_SESSION_OVERLAP_H

#include "trace/event.h"

/* The hooks' model calls that are being made for real. Start from {0}. */
struct sf_overlap {
    struct sf_hooked_call *first;
};

/* Pass it each call that was told to execute. */
void sf_overlap_begin(struct sf_overlap *overlap, const struct sf_event *call,
                      struct sf_arena *scratch);

/* Whether this is a proxied request that one of those calls is making. */
bool sf_overlap_covers(struct sf_overlap *overlap, const struct sf_event *call,
                       struct sf_arena *scratch);

void sf_overlap_release(struct sf_overlap *overlap);

#endif
