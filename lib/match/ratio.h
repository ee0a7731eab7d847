/* How alike two texts are: Python's difflib.SequenceMatcher(None, new, recorded).ratio(). */
#ifndef SF_MATCH_RATIO_H
#define SF_MATCH_RATIO_H

#include "base/arena.h"

/* The new text, prepared once to be held against many recorded ones. */
struct sf_probe;

/* It lives in `arena`, and grows there. */
SF_NEVER_NULL struct sf_probe *sf_probe_new(struct sf_arena *arena, struct sf_str text);

/*
 * The ratio, to the last digit. The work is limited, for each text and for the probe in all; once
 * that is spent, the result may be too low, and `*is_cut_short` is set.
 */
double sf_probe_ratio(struct sf_probe *probe, struct sf_str recorded, bool *is_cut_short);

/* Never below the ratio, and far cheaper. */
double sf_probe_ceiling(struct sf_probe *probe, struct sf_str recorded);

#endif
