/* One tool's examples, indexed for matching. */
#ifndef SF_MATCH_HISTORY_H
#define SF_MATCH_HISTORY_H

#include "match/similarity.h"

struct sf_example {
    const struct sf_json *record;    /* its ObservedToolCall */
    const struct sf_json *arguments; /* sorted by name */
};

struct sf_history {
    SF_VEC(struct sf_example) examples;
    struct sf_map exact; /* the digest of some arguments, by value, to their first example */
};

/* `tool` is a ToolSpec, which must outlive the result. */
SF_NEVER_NULL struct sf_history *sf_history_of(struct sf_arena *arena, const struct sf_json *tool);

struct sf_nearest {
    const struct sf_example *example; /* NULL if there are none */
    double similarity;
    bool is_cut_short;
};

/* The earliest of the most similar examples. */
struct sf_nearest sf_history_nearest(const struct sf_history *history, struct sf_arena *scratch,
                                     const struct sf_json *arguments);

#endif
