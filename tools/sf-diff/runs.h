/* Comparing two runs. */
#ifndef SF_DIFF_RUNS_H
#define SF_DIFF_RUNS_H

#include "noise/noise.h"
#include "trace/recording.h"

/* The report, with Stepfork's fields. `keeps_sides` adds to each step what a page shows of it. */
const struct sf_json *diff_runs(const struct sf_recording *baseline,
                                const struct sf_recording *candidate, struct sf_noise *noise,
                                bool keeps_sides, struct sf_arena *arena);

void diff_runs_put_text(struct sf_buf *out, const struct sf_json *report, struct sf_arena *arena);

#endif
