#include "noise/call_ids.h"

#include "trace/conversation.h"

struct numbering {
    struct sf_arena *arena;
    struct sf_map ids;
    size_t calls;
    size_t
        turn; /* counts messages, since one may name a call twice, and a later one reuse its id */
};

struct numbered {
    const struct sf_json *number;
    size_t turn;
};

struct result {
    struct sf_str id;
    size_t position;
    const struct sf_json *item;
};

static const struct sf_json *with(struct numbering *numbering, const struct sf_json *object,
                                  const char *key, const struct sf_json *value)
{
    if (sf_json_get(object, key) == value)
        return object;

    struct sf_json *copy = sf_json_edit(numbering->arena, object);
    sf_json_set(numbering->arena, copy, key, value);
    return copy;
}

static const struct sf_json *number_call(struct numbering *numbering, const struct sf_json *call,
                                         const char *key)
{
    struct sf_arena *arena = numbering->arena;
    struct sf_str id = sf_json_get_text(call, key);

    if (!id.ptr)
        return call;

    struct numbered *known = SF_MAP_ENSURE(&numbering->ids, arena, id, struct numbered);
    if (!known->number || known->turn != numbering->turn) {
        /* Padded, so that the text sorts as the number does. */
        known->number =
            sf_json_cstring(arena, sf_arena_printf(arena, "(call %06zu)", ++numbering->calls));
        known->turn = numbering->turn;
    }
    return with(numbering, call, key, known->number);
}

/* The key under which a tool's result names its call, or NULL for anything else. */
static const char *result_key(const struct sf_json *item)
{
    struct sf_str type = sf_json_get_text(item, "type");

    if (sf_json_get_text(item, "tool_call_id").ptr)
        return "tool_call_id";
    if (sf_str_is(type, "tool_result"))
        return "tool_use_id";
    return sf_str_ends(type, "_call_output") ? "call_id" : NULL;
}

static int by_call(const void *a, const void *b)
{
    const struct result *one = a;
    const struct result *other = b;
    int order = sf_str_compare(one->id, other->id);

    return order ? order : (one->position > other->position) - (one->position < other->position);
}

static void sort_results(struct sf_arena *arena, struct sf_json *list)
{
    for (size_t from = 0; from < list->array.count; from++) {
        SF_VEC(struct result) results = {0};
        const struct sf_json *item;

        while ((item = sf_json_at(list, from + results.count)) && result_key(item))
            SF_PUSH(arena, &results,
                    (struct result){sf_json_get_text(item, result_key(item)), results.count, item});
        SF_SORT(&results, by_call);
        SF_EACH (result, &results)
            list->array.items[from++] = result->item;
    }
}

enum list_kind {
    MESSAGES,
    BLOCKS,
    CALLS
};

static const struct sf_json *number_list(struct numbering *numbering, const struct sf_json *list,
                                         enum list_kind kind);

static const struct sf_json *number_member(struct numbering *numbering,
                                           const struct sf_json *object, const char *key,
                                           enum list_kind kind)
{
    return with(numbering, object, key, number_list(numbering, sf_json_get(object, key), kind));
}

static const struct sf_json *number_item(struct numbering *numbering, const struct sf_json *item,
                                         enum list_kind kind)
{
    struct sf_str type = sf_json_get_text(item, "type");
    const char *key = result_key(item);

    if (key) {
        const struct numbered *known = sf_map_get(&numbering->ids, sf_json_get_text(item, key));

        return known ? with(numbering, item, key, known->number) : item;
    }
    if (sf_str_ends(type, "_call") && sf_json_get(item, "call_id"))
        return number_call(numbering, item, "call_id");
    if (kind == CALLS || sf_str_is(type, "tool_use"))
        return number_call(numbering, item, "id");
    if (kind != MESSAGES)
        return item;
    item = number_member(numbering, item, "tool_calls", CALLS);
    item = number_member(numbering, item, "content", BLOCKS);
    return with(
        numbering, item, "additional_kwargs",
        number_member(numbering, sf_json_get(item, "additional_kwargs"), "tool_calls", CALLS));
}

static const struct sf_json *number_list(struct numbering *numbering, const struct sf_json *list,
                                         enum list_kind kind)
{
    if (!sf_json_is(list, SF_JSON_ARRAY))
        return list;

    struct sf_json *numbered = sf_json_array(numbering->arena);
    SF_EACH_ITEM (item, list) {
        numbering->turn += kind == MESSAGES;
        sf_json_push(numbering->arena, numbered, number_item(numbering, item, kind));
    }
    sort_results(numbering->arena, numbered);
    for (size_t i = 0; i < list->array.count; i++)
        if (sf_json_at(list, i) != sf_json_at(numbered, i))
            return numbered;
    return list;
}

/* `value` with `messages`, which lie at most a few levels down, numbered. */
static const struct sf_json *number_within(struct numbering *numbering, const struct sf_json *value,
                                           const struct sf_json *messages)
{
    static const char *const keys[] = {"request", "messages", "input"};

    if (value == messages)
        return number_list(numbering, messages, MESSAGES);
    for (size_t i = 0; i < SF_COUNT(keys) && sf_json_is(value, SF_JSON_OBJECT); i++)
        value = with(numbering, value, keys[i],
                     number_within(numbering, sf_json_get(value, keys[i]), messages));
    return value;
}

const struct sf_json *sf_number_call_ids(struct sf_arena *arena, const struct sf_json *input)
{
    const struct sf_json *messages = sf_request_messages(input);

    return messages ? number_within(&(struct numbering){.arena = arena}, input, messages) : input;
}
