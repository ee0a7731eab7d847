/* Plain OpenAI and Anthropic transcripts: each assistant message is a model call, and may have run
 * tools. */
#include "formats.h"
#include "trace/conversation.h"
#include "trace/run.h"

struct transcript {
    const struct sf_json *record;
    const struct sf_json *messages;
    struct sf_str trace_id;
    struct reading *reading;
};

static bool is_responses_item(const struct sf_json *record)
{
    static const char *const types[] = {
        "function_call",
        "function_call_output",
        "custom_tool_call",
        "custom_tool_call_output",
        "reasoning",
        "item_reference",
        "web_search_call",
        "file_search_call",
        "code_interpreter_call",
        "image_generation_call",
        "computer_call",
        "computer_call_output",
        "mcp_call",
        "mcp_list_tools",
        NULL,
    };

    return sf_str_index(sf_json_get_text(record, "type"), types) >= 0 &&
           !GIVEN(record, "trace_id", "traceId");
}

bool chat_is_message(const struct sf_json *record)
{
    return is_responses_item(record) ||
           (sf_json_get_text(record, "role").len &&
            (sf_json_get(record, "content") || sf_json_get(record, "tool_calls")));
}

static const struct sf_json *messages_of(const struct sf_json *record)
{
    const struct sf_json *messages =
        SF_JSON_FIRST(record, "messages", "traj", "trajectory", "conversation");
    const struct sf_json *first = sf_json_at(messages, 0);

    return sf_json_get(first, "role") || is_responses_item(first) ? messages : NULL;
}

static bool recognizes(const struct sf_json *record)
{
    return messages_of(record) != NULL;
}

static bool has_role(const struct sf_json *message, const char *role)
{
    return sf_str_is(sf_message_role(message), role);
}

static struct span new_span(const struct transcript *transcript, const char *type, const char *id)
{
    struct span span = span_new(transcript->reading->arena);

    span.trace_id = transcript->trace_id;
    span.id = sf_str_of(id);
    span.type = sf_str_of(type);
    return span;
}

static void add_model_call(const struct transcript *transcript, size_t at)
{
    static const char *const settings[] = {"system", "tools", "functions"};
    struct sf_arena *arena = transcript->reading->arena;
    struct span span = new_span(transcript, "llm", sf_arena_printf(arena, "m%zu", at));
    struct sf_json *request = sf_json_object(arena);
    struct sf_json *history = sf_json_array(arena);

    history->array.items = transcript->messages->array.items; /* shared, and never added to */
    history->array.count = history->array.capacity = at;
    sf_json_set(arena, request, "messages", history);
    for (size_t i = 0; i < SF_COUNT(settings); i++)
        if (GIVEN(transcript->record, settings[i]))
            sf_json_set(arena, request, settings[i], sf_json_get(transcript->record, settings[i]));
    span.model = sf_json_get_text(transcript->record, "model");
    span.input = request;
    span.output = sf_json_at(transcript->messages, at);
    SF_PUSH(arena, &transcript->reading->spans, span);
}

/* The results that follow an assistant message: tool messages, or blocks of a user message. */
static struct sf_json *results_after(const struct transcript *transcript, size_t at)
{
    struct sf_arena *arena = transcript->reading->arena;
    struct sf_json *results = sf_json_array(arena);
    const struct sf_json *message;

    while ((message = sf_json_at(transcript->messages, ++at)) && !has_role(message, "assistant")) {
        if (has_role(message, "tool") || has_role(message, "function"))
            sf_json_push(arena, results, message);
        SF_EACH_ITEM (block, sf_json_get(message, "content"))
            if (sf_str_is(sf_json_get_text(block, "type"), "tool_result"))
                sf_json_push(arena, results, block);
    }
    return results;
}

/* Ids repeat in some transcripts and are absent from others, so each result is taken only once. */
static const struct sf_json *take_result(struct sf_json *results, struct sf_str call_id)
{
    SF_EACH (slot, &results->array) {
        const struct sf_json *result = *slot;
        struct sf_str id = sf_json_text(GIVEN(result, "tool_call_id", "tool_use_id"));

        if (sf_json_is_set(result) && (!id.len || !call_id.len || sf_str_equal(id, call_id))) {
            *slot = &sf_json_null;
            return result;
        }
    }
    return NULL;
}

/* A call that no result answers was only asked for, and is left to the model's output. */
static void add_tool_calls(const struct transcript *transcript, size_t at)
{
    struct sf_arena *arena = transcript->reading->arena;
    sf_requested_call_list calls = sf_response_calls(arena, sf_json_at(transcript->messages, at));
    struct sf_json *results = results_after(transcript, at);

    SF_EACH (call, &calls) {
        const struct sf_json *result = take_result(results, call->id);
        struct span span = new_span(transcript, "tool",
                                    sf_arena_printf(arena, "m%zu.%td", at, call - calls.items));

        if (!result)
            continue;
        span.name = call->name;
        span.input = is_given(call->arguments) ? call->arguments : sf_json_object(arena);
        span.output = sf_json_or(sf_json_get(result, "content"), sf_json_cstring(arena, ""));
        if (sf_json_is_true(sf_json_get(result, "is_error")))
            span.error = sf_str_or(sf_content_text(arena, span.output), SF_STR(""));
        SF_PUSH(arena, &transcript->reading->spans, span);
    }
}

static bool is_item(const struct sf_json *message, const char *type)
{
    return sf_str_is(sf_json_get_text(message, "type"), type);
}

static bool is_call_item(const struct sf_json *message)
{
    return is_item(message, "function_call") || is_item(message, "custom_tool_call");
}

/* In the Responses API, a call and its result are items of their own, between the messages. */
static void add_call_item(const struct transcript *transcript, size_t at)
{
    struct sf_arena *arena = transcript->reading->arena;
    const struct sf_json *call = sf_json_at(transcript->messages, at);
    const struct sf_json *before = sf_json_at(transcript->messages, at - 1);
    struct span span = new_span(transcript, "tool", sf_arena_printf(arena, "m%zu.0", at));
    const struct sf_json *later;

    if (!has_role(before, "assistant") && !is_call_item(before))
        add_model_call(transcript, at);
    span.name = sf_json_get_text(call, "name");
    span.input = sf_json_or(GIVEN(call, "arguments", "input"), sf_json_object(arena));
    while (!span.output && (later = sf_json_at(transcript->messages, ++at)))
        if (sf_str_ends(sf_json_get_text(later, "type"), "_call_output") &&
            sf_json_equal(sf_json_get(later, "call_id"), sf_json_get(call, "call_id")))
            span.output = sf_json_get(later, "output");
    if (span.output)
        SF_PUSH(arena, &transcript->reading->spans, span);
}

static struct span read_header(const struct transcript *transcript)
{
    struct sf_arena *arena = transcript->reading->arena;
    struct span header = new_span(transcript, NULL, NULL);
    struct sf_json *fields = sf_json_object(arena);

    SF_EACH_MEMBER (member, transcript->record)
        if (!sf_json_is_container(member->value) && !sf_str_is(member->key, "system"))
            sf_json_add(arena, fields, member->key, member->value);
    span_add_attributes(&header, sf_json_get(transcript->record, "metadata"), arena);
    span_add_attributes(&header, fields, arena);
    span_set(&header, "trace.metadata", sf_json_edit(arena, header.attributes), arena);
    SF_EACH_ITEM (message, transcript->messages) {
        if (has_role(message, "user") && !header.input)
            header.input = sf_json_get(message, "content");
        if (has_role(message, "assistant"))
            header.output = sf_json_get(message, "content");
    }
    return header;
}

static void read_record(const struct sf_json *record, struct reading *reading)
{
    struct sf_digest content = sf_json_digest(record, SF_JSON_COMPACT);
    struct transcript transcript = {
        .record = record,
        .messages = messages_of(record),
        .trace_id = sf_derive_id(reading->arena, "run_", sf_digest_str(&content), reading->ordinal),
        .reading = reading,
    };

    reading->is_whole = true;
    if (!transcript.messages)
        return;
    SF_PUSH(reading->arena, &reading->spans, read_header(&transcript));
    for (size_t at = 0; at < sf_json_count(transcript.messages); at++) {
        const struct sf_json *message = sf_json_at(transcript.messages, at);

        if (is_call_item(message)) {
            add_call_item(&transcript, at);
        } else if (has_role(message, "assistant")) {
            add_model_call(&transcript, at);
            add_tool_calls(&transcript, at);
        }
    }
}

const struct format chat_format = {"chat", recognizes, read_record};
