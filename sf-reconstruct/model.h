/* What is gathered about each agent while its runs are read. All of it lives in one arena. */
#ifndef SF_RECONSTRUCT_MODEL_H
#define SF_RECONSTRUCT_MODEL_H

#include "base/map.h"
#include "json/json.h"

enum trigger {
    HANDOFF,
    NESTED_SPAN,
    SEQUENCE
}; /* in the order that edges are sorted */

struct role {
    struct sf_str key; /* the name in lowercase */
    struct sf_str name;
    struct sf_map tools;   /* a set of names */
    struct sf_map prompts; /* digest to size_t, its count */
    struct sf_str prompt;  /* the most frequent so far */
    size_t prompt_count;
    size_t entries; /* runs that began with it */
    bool is_exit;
    struct sf_map passes; /* "trigger target" to struct pass */
};

/* Control leaving a role. A handoff's target is a stem, which may yet prove to be no role. */
struct pass {
    enum trigger trigger;
    struct sf_str target;
    size_t count;
    struct sf_str run_id; /* where it was first seen */
    struct sf_str event_id;
};

struct argument {
    unsigned types;         /* a bit for each sf_json_type */
    struct sf_map distinct; /* a set of digests */
    struct sf_json *samples;
    const struct sf_json *least, *most;
    size_t shortest, longest;
};

struct example {
    const struct sf_json *arguments, *response, *error, *observed_at;
    size_t count;
    struct sf_json *places; /* NULL while it has been seen only with nothing before it */
};

struct tool {
    size_t calls;
    size_t unanswered;
    size_t uncollected;            /* calls that were not kept as examples, because of the limit */
    struct sf_map arguments;       /* name to struct argument */
    struct sf_map response_keys;   /* a set */
    struct sf_map examples;        /* digest to struct example */
    struct sf_map handoff_targets; /* a set of stems */
    const struct sf_json *declared;
};

struct agent {
    struct sf_str name;
    size_t runs;
    size_t unfinished_runs;
    struct sf_map roles; /* key to struct role */
    struct sf_map tools; /* name to struct tool */
};

struct model {
    struct sf_arena arena;
    const char *only_agent; /* if set, other agents' runs are only counted */
    size_t max_examples;    /* for each tool; 0 keeps all */
    struct sf_map agents;   /* name to struct agent */
};

#endif
