/* Comparing two systems: what drifted in their roles, edges, prompts, tools and argument types. */
#ifndef SF_DIFF_SYSTEMS_H
#define SF_DIFF_SYSTEMS_H

#include "json/json.h"

/*
 * Counts and examples differ between any two batches of runs, and are left out. `keeps_sides` adds
 * to each item what a page shows of it.
 */
const struct sf_json *diff_systems(const struct sf_json *baseline, const struct sf_json *candidate,
                                   bool keeps_sides, struct sf_arena *arena);

void diff_systems_put_text(struct sf_buf *out, const struct sf_json *report,
                           struct sf_arena *arena);

#endif
