/* The derived mode: a changed agent gets what answers can be trusted, and no tool ever runs. */
#ifndef SF_REPLAY_DERIVED_H
#define SF_REPLAY_DERIVED_H

#include "match/matcher.h"
#include "session/answer.h"

struct replayer;

enum provenance {
    EXACT,
    INEXACT,
    STUB,
    UNAVAILABLE,
    PROVENANCE_COUNT
};

extern const char *const provenance_names[];

/* Open the matcher and set `raises`; leave the rest zero. */
struct derived {
    struct sf_matcher matcher;
    int raises;

    struct sf_timeline timeline;
    struct sf_map unused; /* the recording's calls, by content */
    size_t counts[PROVENANCE_COUNT];
};

void derived_begin(struct replayer *replayer);
struct sf_answer derived_answer(struct replayer *replayer, const struct sf_event *live,
                                struct sf_arena *scratch);
void derived_release(struct derived *derived);

#endif
