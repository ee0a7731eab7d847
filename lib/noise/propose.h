/* Finding the narrowest rules under which two values agree. */
#ifndef SF_NOISE_PROPOSE_H
#define SF_NOISE_PROPOSE_H

#include "compare/difference.h"

/*
 * Append to `rules`, in the form of a rules file, those that make one difference go away: masks
 * at its path if they can, else a rule that ignores the path. Returns whether masks did it.
 */
bool sf_propose_rules(struct sf_arena *arena, const struct sf_difference *difference,
                      struct sf_json *rules);

/* A rule as the options of a command line. These hold everywhere, so its scope is left out. */
const char *sf_rule_as_option(struct sf_arena *arena, const struct sf_json *rule);

#endif
