/* A run's behaviour as a list of steps: its calls, state changes, errors and end. */
#ifndef SF_STEPS_STEPS_H
#define SF_STEPS_STEPS_H

#include "noise/noise.h"
#include "trace/recording.h"

struct sf_step {
    const char *type; /* "tool", "llm", "state", "error" or "run" */
    struct sf_str label;
    const struct sf_json *fields; /* what is compared */
    const struct sf_event *event;
};

typedef SF_VEC(struct sf_step) sf_step_list;

/* The recording must have been loaded redacted. `noise` may be NULL, here and below. */
sf_step_list sf_steps_of(const struct sf_recording *recording, struct sf_noise *noise,
                         struct sf_arena *arena);

const struct sf_json *sf_step_fields(const struct sf_event *event, struct sf_noise *noise,
                                     struct sf_arena *arena);

#endif
