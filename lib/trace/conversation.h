/* Reading a model request in any of the shapes that providers and frameworks give it. */
#ifndef SF_TRACE_CONVERSATION_H
#define SF_TRACE_CONVERSATION_H

#include "json/json.h"

/* The array of messages, or NULL. */
const struct sf_json *sf_request_messages(const struct sf_json *input);

/* "system", "user", "assistant" or "tool" for the known spellings; else as given, or absent. */
struct sf_str sf_message_role(const struct sf_json *message);

/* The text of a message, of a list of content blocks, or of one block. Absent if it has none. */
struct sf_str sf_content_text(struct sf_arena *arena, const struct sf_json *content);

/* The instructions that come before the conversation. Empty if there are none. */
struct sf_str sf_request_system_prompt(struct sf_arena *arena, const struct sf_json *input);

/* The text of the conversation's latest message. */
struct sf_str sf_request_last_text(struct sf_arena *arena, const struct sf_json *input);

struct sf_declared_tool {
    struct sf_str name;
    const struct sf_json *description; /* either may be NULL */
    const struct sf_json *parameters;
};

typedef SF_VEC(struct sf_declared_tool) sf_declared_tool_list;

sf_declared_tool_list sf_request_tools(struct sf_arena *arena, const struct sf_json *input);

/* A tool call that a model asked for. */
struct sf_requested_call {
    struct sf_str id; /* may be absent */
    struct sf_str name;
    const struct sf_json *arguments; /* an object, or JSON text */
};

typedef SF_VEC(struct sf_requested_call) sf_requested_call_list;

/* What a call asked for, as an object if it can be read as one. */
const struct sf_json *sf_requested_arguments(struct sf_arena *arena,
                                             const struct sf_requested_call *call);

/* Those in a response or an assistant message, in order. */
sf_requested_call_list sf_response_calls(struct sf_arena *arena, const struct sf_json *output);

#endif
