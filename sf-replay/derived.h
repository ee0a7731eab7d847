/*
 * Answers for an agent that has left its recording behind: in the derived mode, in an update, or
 * after --live-after. It gets those that can be trusted, and a call runs only if it was allowed.
 */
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
    struct sf_map unused[2]; /* the recording's calls by content: as it is, and under the rules */
    size_t counts[PROVENANCE_COUNT];
};

void derived_begin(struct replayer *replayer);

/* Pass it every call, also one that is answered otherwise. Returns its place in the run. */
const struct sf_json *derived_note(struct replayer *replayer, const struct sf_event *live,
                                   struct sf_arena *scratch);

struct sf_answer derived_answer(struct replayer *replayer, const struct sf_event *live,
                                const struct sf_json *place, struct sf_arena *scratch);
void derived_release(struct derived *derived);

#endif
