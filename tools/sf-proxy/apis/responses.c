/* OpenAI's Responses. */
#include "api.h"

static bool is_last(const struct frame *frame)
{
    return has_type(frame->value, "response.completed") ||
           has_type(frame->value, "response.incomplete") ||
           has_type(frame->value, "response.failed");
}

/* An item that never came whole, from the deltas that did. */
static const struct sf_json *assemble_item(struct sf_arena *arena, const struct sf_json *events)
{
    struct sf_json *item = sf_json_object(arena);
    struct sf_json *texts = sf_json_array(arena);
    struct sf_json *content = sf_json_array(arena);
    struct sf_json *part = typed(arena, "output_text");

    SF_EACH_ITEM (event, events) {
        if (has_type(event, "response.output_item.done"))
            return sf_json_get(event, "item");
        if (has_type(event, "response.output_item.added"))
            item = edit_object(arena, sf_json_get(event, "item"));
        sf_json_push(arena, texts, sf_json_get(event, "delta"));
    }
    sf_json_set_text(arena, part, "text",
                     sf_str_or(sf_json_text(join_deltas(arena, texts)), SF_STR("")));
    sf_json_set(arena, part, "annotations", sf_json_array(arena));
    sf_json_push(arena, content, part);
    if (has_type(item, "message"))
        sf_json_set(arena, item, "content", content);
    else if (has_type(item, "function_call"))
        sf_json_set(arena, item, "arguments", sf_json_get(part, "text"));
    return item;
}

static const struct sf_json *assemble(struct sf_arena *arena, const struct sf_json *events)
{
    const struct sf_json *groups = group_by(arena, events, "output_index");
    const struct sf_json *latest = NULL;
    struct sf_json *items = sf_json_array(arena);

    SF_EACH_ITEM (event, events)
        latest = sf_json_or(sf_json_get(event, "response"), latest);
    SF_EACH_ITEM (group, groups)
        sf_json_push(arena, items, assemble_item(arena, group));
    if (!latest)
        return NULL;

    /* The two can differ, as encrypted reasoning does, and a client may send either one back. */
    struct sf_json *response = edit_object(arena, latest);
    if (!sf_json_count(sf_json_get(response, "output")))
        sf_json_set(arena, response, "output", items);
    else if (sf_json_count(items) && !sf_json_equal(items, sf_json_get(response, "output")))
        sf_json_set(arena, response, SF_STREAM_ONLY_KEY, items);
    return response;
}

struct cursor {
    const struct stream *stream;
    size_t sequence;
    struct sf_json *place; /* the members that say which item and part an event is about */
};

/* The event "response.TYPE", with `value` under `key`. */
static void put_event(struct cursor *cursor, const char *type, const char *key,
                      const struct sf_json *value)
{
    struct sf_arena *arena = cursor->stream->arena;
    struct sf_json *event = typed(arena, sf_arena_printf(arena, "response.%s", type));

    sf_json_set_count(arena, event, "sequence_number", cursor->sequence++);
    overlay(arena, event, cursor->place);
    sf_json_set(arena, event, key, value);
    if (sf_str_starts(sf_str_of(type), "output_text"))
        sf_json_set(arena, event, "logprobs", sf_json_array(arena));
    sse_put_typed(cursor->stream->out, event);
}

static void put_text(struct cursor *cursor, const char *type, const struct sf_json *holder,
                     const char *key, bool is_whole)
{
    struct sf_arena *arena = cursor->stream->arena;

    put_event(cursor, sf_arena_printf(arena, "%s.delta", type), "delta", sf_json_get(holder, key));
    if (is_whole)
        put_event(cursor, sf_arena_printf(arena, "%s.done", type), key, sf_json_get(holder, key));
}

static void put_parts(struct cursor *cursor, const struct sf_json *item, bool is_summary,
                      bool is_whole)
{
    struct sf_arena *arena = cursor->stream->arena;
    const struct sf_json *parts = sf_json_get(item, is_summary ? "summary" : "content");
    const char *index_key = is_summary ? "summary_index" : "content_index";
    const char *kind = is_summary ? "reasoning_summary_part" : "content_part";

    for (size_t i = 0; sf_json_at(parts, i); i++) {
        const struct sf_json *part = sf_json_at(parts, i);
        struct sf_json *empty = edit_object(arena, part);
        const char *key = has_type(part, "refusal") ? "refusal" : "text";
        struct sf_str type = sf_json_get_text(part, "type");

        sf_json_set_count(arena, cursor->place, index_key, i);
        sf_json_set_cstring(arena, empty, key, "");
        put_event(cursor, sf_arena_printf(arena, "%s.added", kind), "part", empty);
        put_text(cursor,
                 is_summary ? "reasoning_summary_text"
                            : sf_arena_printf(arena, "%.*s", SF_FMT(type)),
                 part, key, is_whole);
        if (is_whole)
            put_event(cursor, sf_arena_printf(arena, "%s.done", kind), "part", part);
    }
    sf_json_remove(cursor->place, index_key);
}

static const struct sf_json *as_begun(struct sf_arena *arena, const struct sf_json *item)
{
    struct sf_json *begun = edit_object(arena, item);

    if (sf_json_count(sf_json_get(item, "content")))
        sf_json_set(arena, begun, "content", sf_json_array(arena));
    if (sf_json_count(sf_json_get(item, "summary")))
        sf_json_set(arena, begun, "summary", sf_json_array(arena));
    if (has_type(item, "function_call"))
        sf_json_set_cstring(arena, begun, "arguments", "");
    if (has_type(item, "custom_tool_call"))
        sf_json_set_cstring(arena, begun, "input", "");
    if (sf_json_is_set(sf_json_get(item, "status")))
        sf_json_set_cstring(arena, begun, "status", "in_progress");
    return begun;
}

static void put_item(struct cursor *cursor, const struct sf_json *item, size_t index)
{
    struct sf_arena *arena = cursor->stream->arena;
    bool is_whole =
        !cursor->stream->is_cut_off || !sf_str_is(sf_json_get_text(item, "status"), "in_progress");

    cursor->place = sf_json_object(arena);
    sf_json_set_count(arena, cursor->place, "output_index", index);
    put_event(cursor, "output_item.added", "item", as_begun(arena, item));
    sf_json_set(arena, cursor->place, "item_id", sf_json_get(item, "id"));
    put_parts(cursor, item, true, is_whole);
    put_parts(cursor, item, false, is_whole);
    if (has_type(item, "function_call"))
        put_text(cursor, "function_call_arguments", item, "arguments", is_whole);
    if (has_type(item, "custom_tool_call"))
        put_text(cursor, "custom_tool_call_input", item, "input", is_whole);
    sf_json_remove(cursor->place, "item_id");
    if (is_whole)
        put_event(cursor, "output_item.done", "item", item);
    cursor->place = NULL;
}

static void put_stream(const struct stream *stream, const struct sf_json *recorded)
{
    struct sf_arena *arena = stream->arena;
    const struct sf_json *items = SF_JSON_FIRST(recorded, SF_STREAM_ONLY_KEY, "output");
    struct sf_json *response = edit_object(arena, recorded);
    struct sf_str status = sf_json_get_text(response, "status");
    struct cursor cursor = {.stream = stream};

    sf_json_remove(response, SF_STREAM_ONLY_KEY);

    struct sf_json *begun = edit_object(arena, response);
    sf_json_set_cstring(arena, begun, "status", "in_progress");
    sf_json_set(arena, begun, "output", sf_json_array(arena));
    sf_json_set(arena, begun, "usage", NULL);
    put_event(&cursor, "created", "response", begun);
    put_event(&cursor, "in_progress", "response", begun);
    for (size_t i = 0; sf_json_at(items, i); i++)
        put_item(&cursor, sf_json_at(items, i), i);
    if (stream->is_cut_off)
        return;
    if (sf_str_is(status, "failed"))
        put_event(&cursor, "failed", "response", response);
    else
        put_event(&cursor, sf_str_is(status, "incomplete") ? "incomplete" : "completed", "response",
                  response);
}

const struct api responses_api = {"/v1/responses", is_last, assemble, put_stream};
