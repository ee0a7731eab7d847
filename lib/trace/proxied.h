/* Model calls that came through sf-proxy. */
#ifndef SF_TRACE_PROXIED_H
#define SF_TRACE_PROXIED_H

#include "trace/event.h"

/* The input of such a call is the request's body, with the API's path added under this key. */
#define SF_ENDPOINT_KEY "sf_endpoint"

/* Such as "/v1/chat/completions". Absent for any other event. */
static inline struct sf_str sf_proxied_endpoint(const struct sf_event *event)
{
    return event->type == SF_LLM_REQUEST ? sf_json_get_text(event->input, SF_ENDPOINT_KEY)
                                         : SF_NO_STR;
}

#endif
