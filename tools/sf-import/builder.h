/* The third step: a refined tree as the events of one run. */
#ifndef SF_IMPORT_BUILDER_H
#define SF_IMPORT_BUILDER_H

#include "trace/manifest.h"
#include "tree.h"

/* How many of each thing a replay would need and the export lacks. */
enum gap {
    NO_RESULT,
    NO_ARGUMENTS,
    NO_PROMPT,
    NO_PARENT,
    GAP_COUNT
};

extern const char *const gap_names[];

struct built_run {
    struct sf_manifest manifest;
    struct sf_json *events;
    size_t model_calls, tool_calls, roles;
    size_t gaps[GAP_COUNT];
    bool is_too_deep; /* a payload is nested past the limit */
};

struct built_run build_run(const struct tree *tree, const struct sf_json *facts,
                           struct sf_str agent, struct sf_arena *arena);

#endif
