/* Answering tool calls from a system. */
#ifndef SF_MATCH_MATCHER_H
#define SF_MATCH_MATCHER_H

#include "match/history.h"

/* Set the first two, leave the rest zero, and release the arena. */
struct sf_matcher {
    const struct sf_json *system;
    double threshold;

    struct sf_arena arena;
    struct sf_map histories; /* by tool, made when first asked for */
};

/* The match result that docs/sf-match.md describes. `arguments` must be redacted, as examples are.
 */
const struct sf_json *sf_matcher_answer(struct sf_matcher *matcher, struct sf_arena *scratch,
                                        struct sf_str tool, const struct sf_json *arguments);

static inline bool sf_match_is_miss(const struct sf_json *result)
{
    return sf_str_is(sf_json_get_text(result, "source"), "unavailable");
}

#endif
