/* The results of tool calls that a model request carries back. */
#ifndef SF_SYSTEM_RESULTS_H
#define SF_SYSTEM_RESULTS_H

#include "trace/conversation.h"

struct sf_returned_result {
    struct sf_str id; /* of its call; may be absent */
    const struct sf_json *content;
    bool is_error;
    bool is_in_last_turn; /* the model has said nothing since */
    /* In the last turn: its call as the request repeats it, or NULL if the request does not. */
    const struct sf_requested_call *echo;
};

typedef SF_VEC(struct sf_returned_result) sf_returned_result_list;

/* In order. Reads Chat Completions, Responses, Anthropic Messages and LangChain's messages. */
sf_returned_result_list sf_request_results(struct sf_arena *arena, const struct sf_json *input);

/* What the tool returned: a lone text block is its text, and JSON text its object or array. */
const struct sf_json *sf_result_value(struct sf_arena *arena, const struct sf_json *content);

#endif
