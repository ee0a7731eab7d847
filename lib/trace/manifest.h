/* manifest.json, which is also the optional first line of a run in a stream. */
#ifndef SF_TRACE_MANIFEST_H
#define SF_TRACE_MANIFEST_H

#include "trace/event.h"

#define SF_SCHEMA_VERSION "0.1"

struct sf_totals {
    const struct sf_json *events, *llm_calls, *tool_calls, *cost_usd, *duration_ms;
};

/* A field is NULL if it is absent. */
struct sf_manifest {
    const struct sf_json *run_id, *agent_name, *created_at;
    enum sf_run_status status;
    struct {
        const struct sf_json *type, *message, *step;
    } failure;
    struct {
        const struct sf_json *python, *os, *stepfork_version;
    } environment;
    struct sf_totals totals;
};

/* Whether a record of a stream is a manifest rather than an event. */
bool sf_is_manifest(const struct sf_json *record);

/* The manifest points into `record` and `arena`. */
SF_MUST_USE int sf_manifest_read(struct sf_manifest *manifest, struct sf_arena *arena,
                                 const struct sf_json *record, struct sf_err *err);

/* Every field in Stepfork's order, but no totals if the number of events is not known. */
struct sf_json *sf_manifest_to_json(const struct sf_manifest *manifest, struct sf_arena *arena);

/* Fail with "unsupported_schema" unless `object` has our schema_version. */
SF_MUST_USE int sf_check_schema_version(const struct sf_json *object, struct sf_err *err);

#endif
