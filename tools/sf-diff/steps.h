/* A run's behaviour as a list of steps: its calls, state changes, errors and end. */
#ifndef SF_DIFF_STEPS_H
#define SF_DIFF_STEPS_H

#include "trace/recording.h"

struct step {
    const char *type; /* "tool", "llm", "state", "error" or "run" */
    struct sf_str label;
    const struct sf_json *fields; /* what is compared */
};

typedef SF_VEC(struct step) step_list;

step_list steps_of(const struct sf_recording *recording, struct sf_arena *arena);

#endif
