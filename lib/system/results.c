#include "system/results.h"

#include "trace/event.h"

static struct sf_str type_of(const struct sf_json *value)
{
    return sf_json_get_text(value, "type");
}

static bool is_from_model(const struct sf_json *message)
{
    return sf_str_is(sf_message_role(message), "assistant") ||
           sf_str_ends(type_of(message), "_call") || sf_str_is(type_of(message), "reasoning");
}

static void add_result(sf_returned_result_list *results, struct sf_arena *arena,
                       const struct sf_json *fields, bool is_in_last_turn)
{
    struct sf_returned_result result = {
        .id = sf_json_text(SF_JSON_FIRST(fields, "tool_call_id", "tool_use_id", "call_id")),
        .content = SF_JSON_FIRST(fields, "content", "output"),
        .is_error = sf_json_is_true(sf_json_get(fields, "is_error")) ||
                    sf_str_is(sf_json_get_text(fields, "status"), "error"),
        .is_in_last_turn = is_in_last_turn,
    };

    SF_PUSH(arena, results, result);
}

static void add_results_of(sf_returned_result_list *results, struct sf_arena *arena,
                           const struct sf_json *message, bool is_in_last_turn)
{
    struct sf_str role = sf_message_role(message);
    const struct sf_json *fields = sf_json_or(SF_JSON_FIRST(message, "kwargs", "data"), message);

    if (sf_str_is(role, "tool") || sf_str_is(role, "function") ||
        sf_str_ends(role, "_call_output")) {
        add_result(results, arena, fields, is_in_last_turn);
        return;
    }

    const struct sf_json *blocks = sf_json_get(fields, "content");
    SF_EACH_ITEM (block, blocks)
        if (sf_str_is(type_of(block), "tool_result"))
            add_result(results, arena, block, is_in_last_turn);
}

/* The calls in the model's messages that end just before `end`. */
static sf_requested_call_list calls_before(struct sf_arena *arena, const struct sf_json *messages,
                                           size_t end)
{
    struct sf_json *turn = sf_json_array(arena);
    size_t start = end;

    while (start && is_from_model(sf_json_at(messages, start - 1)))
        start--;
    for (size_t at = start; at < end; at++)
        sf_json_push(arena, turn, sf_json_at(messages, at));
    return sf_response_calls(arena, turn);
}

/* By id where that tells the calls apart, and else by position. */
static void find_echoes(struct sf_returned_result *results, size_t count,
                        const sf_requested_call_list *calls, struct sf_arena *arena)
{
    struct sf_map by_id = {0};

    SF_EACH (call, calls)
        if (call->id.len)
            sf_map_put(&by_id, arena, call->id)->value = call;
    for (size_t i = 0; i < count; i++) {
        if (by_id.count == calls->count && results[i].id.len)
            results[i].echo = sf_map_get(&by_id, results[i].id);
        else if (count == calls->count)
            results[i].echo = &calls->items[i];
    }
}

sf_returned_result_list sf_request_results(struct sf_arena *arena, const struct sf_json *input)
{
    const struct sf_json *messages = sf_request_messages(input);
    sf_returned_result_list results = {0};
    size_t last_turn = sf_json_count(messages);

    while (last_turn && !is_from_model(sf_json_at(messages, last_turn - 1)))
        last_turn--;
    for (size_t at = 0; at < last_turn; at++)
        add_results_of(&results, arena, sf_json_at(messages, at), false);

    size_t earlier = results.count;
    for (size_t at = last_turn; at < sf_json_count(messages); at++)
        add_results_of(&results, arena, sf_json_at(messages, at), true);
    if (results.count > earlier) {
        sf_requested_call_list calls = calls_before(arena, messages, last_turn);

        find_echoes(results.items + earlier, results.count - earlier, &calls, arena);
    }
    return results;
}

const struct sf_json *sf_result_value(struct sf_arena *arena, const struct sf_json *content)
{
    const struct sf_json *block = sf_json_count(content) == 1 ? sf_json_at(content, 0) : NULL;

    if (sf_str_ends(type_of(block), "text"))
        content = sf_json_or(sf_json_get(block, "text"), content);
    if (!content)
        return sf_json_string(arena, SF_STR(""));

    struct sf_str text = sf_str_trim(sf_json_text(content));
    bool may_be_json = text.len && sf_is_one_of(text.ptr[0], "{[");
    const struct sf_json *value = may_be_json ? sf_json_parse(arena, text, NULL) : NULL;
    return value && sf_json_depth(value) <= SF_PAYLOAD_DEPTH_LIMIT ? value : content;
}
