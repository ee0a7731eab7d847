/* A model response's token counts. */
#ifndef SF_TRACE_USAGE_H
#define SF_TRACE_USAGE_H

#include "trace/event.h"

/* Each is -1 if unknown. */
struct sf_usage {
    int64_t prompt, completion, total;
};

/* From an object with any of the usual spellings, such as input_tokens or promptTokenCount. */
struct sf_usage sf_usage_read(const struct sf_json *counts);

/* From the event's own fields, else from the provider's response in its output. */
struct sf_usage sf_usage_of(const struct sf_event *response);

#endif
