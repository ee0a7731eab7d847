/* What a manifest says about its events, worked out from the events. */
#ifndef SF_TRACE_TALLY_H
#define SF_TRACE_TALLY_H

#include "trace/run.h"

/* Start from {0}, and release the arena. */
struct sf_tally {
    struct sf_arena arena; /* holds the latest error */
    const struct sf_json *error_type, *error_message, *error_step;
    bool has_cost;
    double cost_usd;
    bool has_ended;
    enum sf_run_status end_status;
    bool has_end_time;
    int64_t end_time;
};

void sf_tally_add(struct sf_tally *tally, const struct sf_event *event);

/*
 * The run's manifest with true counts, and with a status, failure, cost and duration from the
 * events wherever it had none. It points into `run`, `tally` and `arena`.
 */
struct sf_manifest sf_tally_manifest(const struct sf_tally *tally, const struct sf_run *run,
                                     struct sf_arena *arena);

#endif
