/* The rules that make two runs agree under one order, and what they leave. */
#ifndef SF_NOISE_PROPOSAL_H
#define SF_NOISE_PROPOSAL_H

#include "noise/noise.h"
#include "trace/recording.h"

struct proposal {
    enum sf_order order;         /* unset if the default will do */
    const struct sf_json *rules; /* as a rules file holds them */
    sf_word_list remaining;      /* a line for each difference that does not look like noise */
};

/* Both runs must have been loaded redacted. The proposal lives in `arena`. */
SF_MUST_USE int propose(const struct sf_recording runs[2], struct proposal *proposal,
                        struct sf_arena *arena, struct sf_err *err);

#endif
