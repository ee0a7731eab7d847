/* Which tools change what others answer, and so which sighting still holds at a place in a run. */
#ifndef SF_MATCH_EFFECTS_H
#define SF_MATCH_EFFECTS_H

#include "match/history.h"

/* Start from {0}. */
struct sf_effects {
    struct sf_map tools; /* by the name of the tool that was called before */
};

/* Learn from one tool's history what the calls before it did to its responses. */
void sf_effects_learn(struct sf_effects *effects, struct sf_arena *arena, struct sf_str reader,
                      const struct sf_history *history);

/*
 * Whether two places differ in the calls of a tool that is known to change what `reader` answers,
 * or with `is_wary`, of any tool that is not known to leave it alone.
 */
bool sf_effects_separate(const struct sf_effects *effects, struct sf_str reader,
                         const struct sf_json *one, const struct sf_json *other, bool is_wary);

struct sf_recall {
    const struct sf_sighting *sighting; /* NULL if none can be trusted here */
    const char *why_not;
};

/* `place` is from sf_timeline_add. */
struct sf_recall sf_effects_recall(const struct sf_effects *effects, struct sf_arena *scratch,
                                   struct sf_str reader, const struct sf_case *seen,
                                   const struct sf_json *place);

#endif
