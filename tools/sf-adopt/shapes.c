/* The shapes of reply that clients expect. */
#include "reply.h"
#include "trace/proxied.h"

/* An object from constant JSON text, to add to. */
static struct sf_json *starting_as(struct sf_arena *arena, const char *text)
{
    return sf_json_edit(arena, sf_json_parse(arena, sf_str_of(text), NULL));
}

static struct sf_json *list_of(struct sf_arena *arena, const struct sf_json *item)
{
    struct sf_json *list = sf_json_array(arena);

    sf_json_push(arena, list, item);
    return list;
}

static struct sf_str call_id(const struct reply *reply, const struct sf_requested_call *call,
                             size_t number, struct sf_arena *arena)
{
    return sf_str_or(call->id, sf_str_of(sf_arena_printf(arena, "call_%zu_%td", number,
                                                         call - reply->calls.items)));
}

static struct sf_str arguments_text(const struct sf_requested_call *call, struct sf_arena *arena)
{
    return sf_str_or(sf_json_text(call->arguments),
                     sf_json_format(arena, sf_requested_arguments(arena, call), SF_JSON_COMPACT));
}

/* Counts that the trace lacks are 0, since clients insist on numbers. */
static struct sf_json *usage_as(const struct reply *reply, const char *prompt_key,
                                const char *completion_key, struct sf_arena *arena)
{
    struct sf_json *usage = sf_json_object(arena);
    size_t prompt = (size_t)SF_MAX(reply->usage.prompt, 0);
    size_t completion = (size_t)SF_MAX(reply->usage.completion, 0);

    sf_json_set_count(arena, usage, prompt_key, prompt);
    sf_json_set_count(arena, usage, completion_key, completion);
    sf_json_set_count(arena, usage, "total_tokens", prompt + completion);
    return usage;
}

static const char *finish_reason(const struct reply *reply, const char *const reasons[3])
{
    if (reply->is_cut_short)
        return reasons[2];
    return reasons[reply->calls.count > 0];
}

static const char *const openai_reasons[] = {"stop", "tool_calls", "length"};

static bool fits_chat(const struct sf_json *output)
{
    const struct sf_json *calls = sf_json_dig(output, "choices.0.message.tool_calls");

    /* An export may have parsed what the API gives as text. */
    if (sf_json_is_container(sf_json_dig(output, "choices.0.message.content")))
        return false;
    SF_EACH_ITEM (call, calls)
        if (sf_json_is_container(sf_json_dig(call, "function.arguments")))
            return false;
    return sf_str_is(sf_json_get_text(output, "object"), "chat.completion") &&
           sf_json_text(sf_json_dig(output, "choices.0.finish_reason")).len;
}

static const struct sf_json *build_chat(const struct reply *reply, const struct sf_json *model,
                                        size_t number, struct sf_arena *arena)
{
    struct sf_json *response = starting_as(arena, "{\"object\":\"chat.completion\",\"created\":0}");
    struct sf_json *message = starting_as(arena, "{\"role\":\"assistant\",\"content\":null}");
    struct sf_json *choice = starting_as(arena, "{\"index\":0}");
    struct sf_json *calls = sf_json_array(arena);

    SF_EACH (requested, &reply->calls) {
        struct sf_json *call = starting_as(arena, "{\"type\":\"function\"}");
        struct sf_json *function = sf_json_object(arena);

        sf_json_set_text(arena, function, "name", requested->name);
        sf_json_set_text(arena, function, "arguments", arguments_text(requested, arena));
        sf_json_set_text(arena, call, "id", call_id(reply, requested, number, arena));
        sf_json_set(arena, call, "function", function);
        sf_json_push(arena, calls, call);
    }
    if (reply->text.len || !reply->calls.count)
        sf_json_set_text(arena, message, "content", reply->text);
    if (reply->calls.count)
        sf_json_set(arena, message, "tool_calls", calls);
    sf_json_set(arena, choice, "message", message);
    sf_json_set_cstring(arena, choice, "finish_reason", finish_reason(reply, openai_reasons));
    sf_json_set_cstring(arena, response, "id",
                        sf_arena_printf(arena, "chatcmpl-adopted-%zu", number));
    sf_json_set(arena, response, "model", model);
    sf_json_set(arena, response, "choices", list_of(arena, choice));
    sf_json_set(arena, response, "usage",
                usage_as(reply, "prompt_tokens", "completion_tokens", arena));
    return response;
}

static bool fits_responses(const struct sf_json *output)
{
    const struct sf_json *items = sf_json_get(output, "output");

    SF_EACH_ITEM (item, items)
        if (sf_json_is_container(sf_json_get(item, "arguments")))
            return false;
    return sf_str_is(sf_json_get_text(output, "object"), "response") &&
           sf_json_count(sf_json_get(output, "output"));
}

static const struct sf_json *response_items(const struct reply *reply, size_t number,
                                            struct sf_arena *arena)
{
    struct sf_json *items = sf_json_array(arena);
    struct sf_json *part = starting_as(arena, "{\"type\":\"output_text\",\"annotations\":[]}");
    struct sf_json *message = starting_as(
        arena, "{\"type\":\"message\",\"role\":\"assistant\",\"status\":\"completed\"}");

    sf_json_set_text(arena, part, "text", reply->text);
    sf_json_set_cstring(arena, message, "id", sf_arena_printf(arena, "msg_adopted_%zu", number));
    sf_json_set(arena, message, "content", list_of(arena, part));
    if (reply->text.len || !reply->calls.count)
        sf_json_push(arena, items, message);
    SF_EACH (requested, &reply->calls) {
        struct sf_json *call =
            starting_as(arena, "{\"type\":\"function_call\",\"status\":\"completed\"}");

        sf_json_set_cstring(
            arena, call, "id",
            sf_arena_printf(arena, "fc_adopted_%zu_%zu", number, sf_json_count(items)));
        sf_json_set_text(arena, call, "call_id", call_id(reply, requested, number, arena));
        sf_json_set_text(arena, call, "name", requested->name);
        sf_json_set_text(arena, call, "arguments", arguments_text(requested, arena));
        sf_json_push(arena, items, call);
    }
    return items;
}

static const struct sf_json *build_responses(const struct reply *reply, const struct sf_json *model,
                                             size_t number, struct sf_arena *arena)
{
    struct sf_json *response = starting_as(
        arena, "{\"object\":\"response\",\"created_at\":0,\"status\":\"completed\",\"tools\":[],"
               "\"tool_choice\":\"auto\",\"parallel_tool_calls\":true}");
    struct sf_json *usage = usage_as(reply, "input_tokens", "output_tokens", arena);

    sf_json_set(arena, usage, "input_tokens_details", starting_as(arena, "{\"cached_tokens\":0}"));
    sf_json_set(arena, usage, "output_tokens_details",
                starting_as(arena, "{\"reasoning_tokens\":0}"));
    if (reply->is_cut_short) {
        sf_json_set_cstring(arena, response, "status", "incomplete");
        sf_json_set(arena, response, "incomplete_details",
                    starting_as(arena, "{\"reason\":\"max_output_tokens\"}"));
    }
    sf_json_set_cstring(arena, response, "id", sf_arena_printf(arena, "resp_adopted_%zu", number));
    sf_json_set(arena, response, "model", model);
    sf_json_set(arena, response, "output", response_items(reply, number, arena));
    sf_json_set(arena, response, "usage", usage);
    return response;
}

static bool fits_messages(const struct sf_json *output)
{
    return sf_str_is(sf_json_get_text(output, "type"), "message") &&
           sf_json_get_text(output, "stop_reason").len && sf_json_get(output, "usage") &&
           sf_json_is(sf_json_get(output, "content"), SF_JSON_ARRAY);
}

/* Anthropic and LangChain spell a tool call alike, but for two words. */
static void add_call_blocks(struct sf_json *blocks, const struct reply *reply, const char *type,
                            const char *arguments_key, size_t number, struct sf_arena *arena)
{
    SF_EACH (requested, &reply->calls) {
        struct sf_json *block = sf_json_object(arena);

        sf_json_set_cstring(arena, block, "type", type);
        sf_json_set_text(arena, block, "id", call_id(reply, requested, number, arena));
        sf_json_set_text(arena, block, "name", requested->name);
        sf_json_set(arena, block, arguments_key, sf_requested_arguments(arena, requested));
        sf_json_push(arena, blocks, block);
    }
}

static const struct sf_json *build_messages(const struct reply *reply, const struct sf_json *model,
                                            size_t number, struct sf_arena *arena)
{
    static const char *const reasons[] = {"end_turn", "tool_use", "max_tokens"};
    struct sf_json *message =
        starting_as(arena, "{\"type\":\"message\",\"role\":\"assistant\",\"stop_sequence\":null}");
    struct sf_json *text = starting_as(arena, "{\"type\":\"text\"}");
    struct sf_json *content = reply->text.len ? list_of(arena, text) : sf_json_array(arena);

    sf_json_set_text(arena, text, "text", reply->text);
    add_call_blocks(content, reply, "tool_use", "input", number, arena);
    sf_json_set_cstring(arena, message, "id", sf_arena_printf(arena, "msg_adopted_%zu", number));
    sf_json_set(arena, message, "model", model);
    sf_json_set(arena, message, "content", content);
    sf_json_set_cstring(arena, message, "stop_reason", finish_reason(reply, reasons));
    sf_json_set(arena, message, "usage", usage_as(reply, "input_tokens", "output_tokens", arena));
    return message;
}

static bool fits_langchain(const struct sf_json *output)
{
    return sf_json_dig(output, "generations.0.message.type") && sf_json_get(output, "llm_output") &&
           sf_json_dig(output, "generations.0.generation_info");
}

static const struct sf_json *build_langchain(const struct reply *reply, const struct sf_json *model,
                                             size_t number, struct sf_arena *arena)
{
    struct sf_json *result = starting_as(arena, "{\"llm_output\":null}");
    struct sf_json *message = starting_as(arena, "{\"type\":\"ai\"}");
    struct sf_json *generation = sf_json_object(arena);
    struct sf_json *info = sf_json_object(arena);
    struct sf_json *calls = sf_json_array(arena);

    add_call_blocks(calls, reply, "tool_call", "args", number, arena);
    sf_json_set_text(arena, message, "content", reply->text);
    sf_json_set(arena, message, "tool_calls", calls);
    sf_json_set(arena, message, "usage_metadata",
                usage_as(reply, "input_tokens", "output_tokens", arena));
    sf_json_set_cstring(arena, info, "finish_reason", finish_reason(reply, openai_reasons));
    sf_json_set(arena, info, "model_name", model);
    sf_json_set(arena, generation, "generation_info", info);
    sf_json_set(arena, generation, "message", message);
    sf_json_set_text(arena, generation, "text", reply->text);
    sf_json_set(arena, result, "generations", list_of(arena, generation));
    return result;
}

static bool fits_embeddings(const struct sf_json *output)
{
    return sf_json_dig(output, "data.0.embedding");
}

static bool fits_nothing(const struct sf_json *output)
{
    (void)output;
    return false;
}

const struct shape *shape_expected_by(const struct sf_event *request)
{
    static const struct shape chat = {"Chat Completions", fits_chat, build_chat};
    static const struct shape responses = {"Responses", fits_responses, build_responses};
    static const struct shape messages = {"Anthropic Messages", fits_messages, build_messages};
    static const struct shape langchain = {"LangChain", fits_langchain, build_langchain};
    static const struct shape embeddings = {"Embeddings", fits_embeddings, NULL};
    static const struct shape other = {"its endpoint", fits_nothing, NULL};
    struct sf_str endpoint = sf_proxied_endpoint(request);
    const struct sf_json *input = request->input;

    if (sf_str_is(endpoint, "/v1/chat/completions") ||
        sf_str_is(sf_json_get_text(input, "method"), "chat.completions.create"))
        return &chat;
    if (sf_str_is(endpoint, "/v1/responses"))
        return &responses;
    if (sf_str_is(endpoint, "/v1/messages"))
        return &messages;
    if (endpoint.ptr)
        return sf_str_is(endpoint, "/v1/embeddings") ? &embeddings : &other;
    return sf_json_get(input, "kwargs") && sf_json_get(input, "messages") &&
                   sf_json_get(input, "stop")
               ? &langchain
               : NULL;
}
