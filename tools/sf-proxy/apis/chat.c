/* OpenAI's Chat Completions. */
#include "api.h"

static bool is_last(const struct frame *frame)
{
    return sf_str_is(frame->text, "[DONE]");
}

static const struct sf_json *assemble_message(struct sf_arena *arena, const struct sf_json *deltas)
{
    struct sf_json *message = edit_object(arena, join_deltas(arena, deltas));
    const struct sf_json *indexed = sf_json_get(message, "tool_calls");
    struct sf_json *calls = sf_json_array(arena);

    SF_EACH_ITEM (item, indexed) {
        struct sf_json *call = edit_object(arena, item);

        sf_json_remove(call, "index");
        sf_json_push(arena, calls, call);
    }
    if (sf_json_count(calls))
        sf_json_set(arena, message, "tool_calls", calls);
    return message;
}

static const struct sf_json *assemble_choice(struct sf_arena *arena, const struct sf_json *parts)
{
    struct sf_json *choice = sf_json_object(arena);
    struct sf_json *deltas = sf_json_array(arena);
    struct sf_json *logprobs = sf_json_array(arena);

    SF_EACH_ITEM (part, parts) {
        overlay(arena, choice, part);
        sf_json_push(arena, deltas, sf_json_get(part, "delta"));
        sf_json_push(arena, logprobs, sf_json_get(part, "logprobs"));
    }
    sf_json_remove(choice, "delta");
    sf_json_set(arena, choice, "message", assemble_message(arena, deltas));
    if (sf_json_get(choice, "logprobs"))
        sf_json_set(arena, choice, "logprobs", join_deltas(arena, logprobs));
    return choice;
}

static const struct sf_json *assemble(struct sf_arena *arena, const struct sf_json *chunks)
{
    struct sf_json *response = sf_json_object(arena);
    struct sf_json *parts = sf_json_array(arena);
    struct sf_json *choices = sf_json_array(arena);

    if (!sf_json_count(chunks))
        return NULL;
    SF_EACH_ITEM (chunk, chunks) {
        const struct sf_json *given = sf_json_get(chunk, "choices");

        overlay(arena, response, chunk);
        SF_EACH_ITEM (item, given) {
            struct sf_json *part = edit_object(arena, item);

            if (!sf_json_get(part, "index"))
                sf_json_set_count(arena, part, "index", 0);
            sf_json_push(arena, parts, part);
        }
    }

    const struct sf_json *groups = group_by(arena, parts, "index");
    SF_EACH_ITEM (group, groups)
        sf_json_push(arena, choices, assemble_choice(arena, group));
    sf_json_remove(response, "obfuscation"); /* random padding of one chunk */
    sf_json_set_cstring(arena, response, "object", "chat.completion");
    sf_json_set(arena, response, "choices", choices);
    return response;
}

/* `part` and `usage` may be NULL. */
static void put_chunk(const struct stream *stream, const struct sf_json *response,
                      const struct sf_json *part, const struct sf_json *usage)
{
    struct sf_json *chunk = edit_object(stream->arena, response);
    struct sf_json *choices = sf_json_array(stream->arena);

    if (part)
        sf_json_push(stream->arena, choices, part);
    sf_json_set_cstring(stream->arena, chunk, "object", "chat.completion.chunk");
    sf_json_set(stream->arena, chunk, "choices", choices);
    sf_json_remove(chunk, "usage");
    if (sf_json_is_set(usage))
        sf_json_set(stream->arena, chunk, "usage", usage);
    sse_put(stream->out, SF_NO_STR, chunk);
}

static struct sf_json *part_of(struct sf_arena *arena, const struct sf_json *choice,
                               const struct sf_json *delta)
{
    struct sf_json *part = sf_json_object(arena);

    sf_json_set(arena, part, "index",
                sf_json_or(sf_json_get(choice, "index"), sf_json_int(arena, 0)));
    sf_json_set(arena, part, "delta", delta);
    sf_json_set(arena, part, "finish_reason", NULL);
    return part;
}

static void put_calls(const struct stream *stream, const struct sf_json *response,
                      const struct sf_json *choice)
{
    struct sf_arena *arena = stream->arena;
    const struct sf_json *calls = sf_json_dig(choice, "message.tool_calls");

    for (size_t i = 0; i < sf_json_count(calls); i++) {
        struct sf_json *call = edit_object(arena, sf_json_at(calls, i));
        struct sf_json *delta = sf_json_object(arena);
        struct sf_json *list = sf_json_array(arena);

        sf_json_set_count(arena, call, "index", i);
        sf_json_push(arena, list, call);
        sf_json_set(arena, delta, "tool_calls", list);
        put_chunk(stream, response, part_of(arena, choice, delta), NULL);
    }
}

static void put_choice(const struct stream *stream, const struct sf_json *response,
                       const struct sf_json *choice, const struct sf_json *usage)
{
    struct sf_arena *arena = stream->arena;
    struct sf_json *text = edit_object(arena, sf_json_get(choice, "message"));
    struct sf_json *opening = sf_json_object(arena);
    struct sf_json *ending = edit_object(arena, choice);

    sf_json_set(arena, opening, "role",
                sf_json_or(sf_json_get(text, "role"), sf_json_cstring(arena, "assistant")));
    put_chunk(stream, response, part_of(arena, choice, opening), NULL);
    sf_json_remove(text, "role");
    sf_json_remove(text, "tool_calls");

    struct sf_json *part = part_of(arena, choice, text);
    sf_json_set(arena, part, "logprobs", sf_json_get(choice, "logprobs"));
    put_chunk(stream, response, part, NULL);
    put_calls(stream, response, choice);
    sf_json_remove(ending, "message");
    sf_json_remove(ending, "logprobs");
    sf_json_set(arena, ending, "delta", sf_json_object(arena));
    if (!stream->is_cut_off || sf_json_is_set(sf_json_get(choice, "finish_reason")))
        put_chunk(stream, response, ending, usage);
}

static void put_stream(const struct stream *stream, const struct sf_json *response)
{
    const struct sf_json *choices = sf_json_get(response, "choices");
    const struct sf_json *usage = sf_json_get(response, "usage");
    /* A client that did not ask for it may not expect a chunk without choices. */
    bool is_apart = sf_json_is_true(sf_json_dig(stream->request, "stream_options.include_usage"));

    for (size_t i = 0, count = sf_json_count(choices); i < count; i++)
        put_choice(stream, response, sf_json_at(choices, i),
                   !is_apart && i + 1 == count ? usage : NULL);
    if (is_apart && sf_json_is_set(usage))
        put_chunk(stream, response, NULL, usage);
    if (!stream->is_cut_off)
        sf_buf_puts(stream->out, "data: [DONE]\n\n");
}

const struct api chat_api = {"/v1/chat/completions", is_last, assemble, put_stream};
