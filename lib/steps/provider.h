/* What a provider makes up anew for each response, and so is no behaviour: ids, times and usage. */
#ifndef SF_STEPS_PROVIDER_H
#define SF_STEPS_PROVIDER_H

#include "json/json.h"

/* Tool-call ids are numbered rather than dropped, so that each result stays with its call. */
const struct sf_json *sf_request_without_noise(struct sf_arena *arena, const struct sf_json *input);

/* An output that does not look like a provider's is the model's own data, and stays whole. */
const struct sf_json *sf_response_without_noise(struct sf_arena *arena,
                                                const struct sf_json *output);

#endif
