/*
 * Where a tool call stands in its run: which other tools were called on the same things before it,
 * and how often it was itself. sf-reconstruct notes this for each example, and the guard compares.
 */
#ifndef SF_SYSTEM_TIMELINE_H
#define SF_SYSTEM_TIMELINE_H

#include "json/json.h"

/* One for each run. Start from {0}, and release the arena. */
struct sf_timeline {
    struct sf_arena arena;
    struct sf_map things;  /* an id, to the tools called on it */
    struct sf_map repeats; /* a call's digest, to how often it was made */
    size_t calls;
};

/*
 * Note the next call, and return its place: {"after":[{"tool","calls","times"}],"repeat"}. `after`
 * is in the order of each tool's last call; its `calls` is a digest of their arguments.
 */
const struct sf_json *sf_timeline_add(struct sf_timeline *timeline, struct sf_arena *scratch,
                                      struct sf_str tool, const struct sf_json *arguments);

#endif
