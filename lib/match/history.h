/* One tool's examples, grouped by their arguments. */
#ifndef SF_MATCH_HISTORY_H
#define SF_MATCH_HISTORY_H

#include "match/columns.h"

/* One outcome that a call had, at one place in a run. */
struct sf_sighting {
    const struct sf_json *example; /* its ObservedToolCall */
    const struct sf_json *after;   /* see sf_timeline_add */
    int64_t repeat;
    uint64_t outcome; /* equal for equal responses */
};

/* All that was seen of one set of arguments. */
struct sf_case {
    const struct sf_json *arguments;      /* sorted by name */
    SF_VEC(struct sf_sighting) sightings; /* at least one; the earliest example's come first */
};

struct sf_history {
    struct sf_map cases;        /* by the digest of their arguments, in the order first seen */
    struct sf_columns *columns; /* of the cases; filled at the first search */
    struct sf_arena *arena;
};

/* `tool` is a ToolSpec, which must outlive the result. */
SF_NEVER_NULL struct sf_history *sf_history_of(struct sf_arena *arena, const struct sf_json *tool);

/* The case with the same arguments by value, or NULL. */
const struct sf_case *sf_history_exact(const struct sf_history *history,
                                       const struct sf_json *arguments);

struct sf_nearest {
    const struct sf_case *found; /* NULL if there are none */
    double similarity;
    bool is_cut_short;
};

/* The earliest of the most similar cases. */
struct sf_nearest sf_history_nearest(const struct sf_history *history, struct sf_arena *scratch,
                                     const struct sf_json *arguments);

#endif
