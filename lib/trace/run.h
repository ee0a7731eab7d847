/*
 * A run in progress. It gives each event the fields it may leave out, and its place: which call it
 * answers, which call it is nested in, and whose role it is. It keeps ids, never payloads.
 */
#ifndef SF_TRACE_RUN_H
#define SF_TRACE_RUN_H

#include "base/map.h"
#include "trace/bundle.h"
#include "trace/manifest.h"

/* One role event. */
struct sf_role {
    struct sf_str name;
    bool is_top_level;           /* below no role and within no call */
    const struct sf_role *above; /* otherwise, the role it is below; NULL for the agent's own */
    void *state;                 /* the stage's own */
};

/* What is remembered of an event for as long as its run is open. */
struct sf_node {
    const char *id; /* ends with NUL */
    uint32_t id_len;
    unsigned char type;         /* an sf_event_type */
    bool is_answered;           /* of a call */
    struct sf_node *outer;      /* the call that it is nested in, or NULL */
    struct sf_node *link;       /* of a result, its call; of a call, the next of its name */
    const struct sf_role *role; /* the nearest among itself and its ancestors */
    void *state;                /* the stage's own */
};

struct sf_run {
    struct sf_arena arena; /* lasts as long as the run */
    const char *path;      /* the bundle, or the file of the stream */
    const char *events_path;
    size_t first_line;
    bool is_bundle;
    bool is_cut_short; /* a bundle that is running and unsealed, so that its totals mean nothing */
    bool has_manifest; /* if not, `manifest` holds defaults */
    struct sf_manifest manifest;
    const struct sf_json *redaction_entries; /* a bundle's, once its events are read */
    struct sf_bundle_files files;
    struct sf_sha256 *events_sha; /* if set when a bundle is opened, sees all of events.jsonl */
    void *state;                  /* the stage's own */

    size_t event_count;
    size_t counts[SF_RUN_END + 1]; /* by type */
    int64_t previous_step;         /* of the event before the latest; -1 if none */
    int64_t step;

    struct sf_map nodes;
    struct sf_map open_tools, open_models;
    struct sf_node *start;
    struct sf_node *latest, *latest_parent; /* most parents are one of these */
    const struct sf_role *top_role;
    struct sf_buf latest_time;
    struct sf_run *older, *newer; /* in the reader's list of open runs */
};

/* A run with the default manifest, which copies `run_id`. Release it with sf_run_free. */
SF_NEVER_NULL struct sf_run *sf_run_new(struct sf_str run_id);
void sf_run_free(struct sf_run *run);

/* Place the next event. The fields it is given live in `arena`. */
void sf_run_add(struct sf_run *run, struct sf_arena *arena, struct sf_event *event);

/* The number of events that the manifest announces, or -1 if it has none to trust. */
int64_t sf_run_declared_count(const struct sf_run *run);

/* The name of a role of this run, given `event->role`. */
struct sf_str sf_run_role_name(const struct sf_run *run, const struct sf_role *role);

static inline struct sf_str sf_run_id(const struct sf_run *run)
{
    return sf_json_text(run->manifest.run_id);
}

static inline struct sf_str sf_node_id(const struct sf_node *node)
{
    return (struct sf_str){node->id, node->id_len};
}

/* `prefix` and 32 hexadecimal digits that depend only on `seed` and `number`. */
struct sf_str sf_derive_id(struct sf_arena *arena, const char *prefix, struct sf_str seed,
                           uint64_t number);

#endif
