#include "reply.h"

/* Thoughts and tool calls are not what the model said. */
static bool is_said(const struct sf_json *block)
{
    struct sf_str type = sf_json_get_text(block, "type");

    return !sf_json_is_true(sf_json_get(block, "thought")) && !sf_str_contains(type, "thinking") &&
           !sf_str_contains(type, "reasoning") && !sf_str_contains(type, "tool_") &&
           !sf_str_ends(type, "_call");
}

/* An export may hold a model's structured output parsed, with no message around it. */
static bool is_wrapping(const struct sf_json *value)
{
    if (sf_json_is(value, SF_JSON_ARRAY))
        return !sf_json_count(value) || is_wrapping(sf_json_at(value, 0)) ||
               SF_JSON_FIRST(sf_json_at(value, 0), "call_id", "toolUse", "summary.0.type") ||
               sf_json_get(sf_json_at(value, 0), "tool.name");
    if (SF_JSON_FIRST(value, "role", "choices.0", "candidates.0.content", "generations", "kwargs",
                      "parts.0", "tool_calls", "additional_kwargs", "message.role", "output.0.type",
                      "output.message"))
        return true;
    return sf_str_is(sf_json_get_text(value, "type"), "reasoning") ||
           (SF_JSON_FIRST(value, "content", "text") &&
            (sf_json_count(value) == 1 ||
             SF_JSON_FIRST(value, "type", "finish_reason", "stop_reason", "content.role",
                           "content.0.type")));
}

static void put_text(struct sf_buf *out, const struct sf_json *value)
{
    sf_buf_add(out, sf_json_text(value));
    SF_EACH_ITEM (item, value)
        put_text(out, item);
    const struct sf_json *content = sf_json_get(value, "content");

    if (sf_json_get(value, "role") && sf_json_is(content, SF_JSON_OBJECT) && !is_wrapping(content))
        sf_json_write(out, content, SF_JSON_COMPACT);
    else if (sf_json_is(value, SF_JSON_OBJECT) && is_said(value))
        put_text(out, SF_JSON_FIRST(value, "choices.0", "candidates.0", "generations.0", "message",
                                    "kwargs", "output", "content", "contents", "parts", "blocks",
                                    "text", "refusal"));
}

static sf_requested_call_list find_calls(const struct sf_json *output, struct sf_arena *arena)
{
    sf_requested_call_list found = sf_response_calls(arena, output);
    sf_requested_call_list calls = {0};
    struct sf_map ids = {0};

    if (!found.count)
        found = sf_response_calls(arena, sf_json_get(output, "additional_kwargs"));
    SF_EACH (call, &found)
        if (!call->id.len || sf_map_add(&ids, arena, call->id))
            SF_PUSH(arena, &calls, *call);
    SF_EACH_ITEM (item, output)
        if (sf_json_get_text(item, "tool.name").len)
            SF_PUSH(arena, &calls,
                    (struct sf_requested_call){.name = sf_json_get_text(item, "tool.name"),
                                               .arguments = sf_json_get(item, "tool.args")});
    return calls;
}

/* Some exports hold a message's tool calls as JSON in its text. */
static void unpack_calls(struct reply *reply, struct sf_arena *arena)
{
    SF_EACH_ITEM (message, reply->recorded) {
        if (!sf_str_is(sf_json_get_text(message, "finish_reason"), "tool_calls"))
            continue;

        sf_requested_call_list packed =
            find_calls(sf_json_parse(arena, sf_json_get_text(message, "content"), NULL), arena);
        SF_EACH (call, &packed) {
            SF_PUSH(arena, &reply->calls, *call);
            reply->text = SF_STR("");
        }
    }
}

static bool is_cut_short(const struct sf_json *output)
{
    struct sf_str reason = sf_json_text(SF_JSON_FIRST(
        output, "choices.0.finish_reason", "finish_reason", "0.finish_reason", "stop_reason",
        "incomplete_details.reason", "generations.0.0.generation_info.finish_reason"));

    return sf_str_is(reason, "length") || sf_str_starts_nocase(reason, "max_");
}

struct reply reply_read(const struct sf_call *call, struct sf_arena *arena)
{
    const struct sf_json *output = call->result ? call->result->output : NULL;
    struct reply reply = {.recorded = output,
                          .calls = find_calls(output, arena),
                          .is_cut_short = is_cut_short(output)};
    struct sf_buf text = {0};

    if (reply.calls.count || is_wrapping(output) || sf_json_is(output, SF_JSON_STRING))
        put_text(&text, output);
    else if (sf_json_is_set(output))
        sf_json_write(&text, output, SF_JSON_COMPACT);
    reply.text = sf_buf_finish(&text, arena);
    if (!reply.calls.count)
        unpack_calls(&reply, arena);
    /* Some instrumentation prints a tool call's object where the text belongs. */
    if (sf_str_starts(reply.text, "ResponseFunctionToolCall("))
        reply.text = SF_STR("");
    if (call->result)
        reply.usage = sf_usage_of(call->result);
    return reply;
}
