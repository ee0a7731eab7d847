/* Shrinking inside payloads. */
#include "base/utf8.h"
#include "shrink.h"
#include "trace/proxied.h"

enum {
    LONG_TEXT = 40,
    PIECES_OF_TEXT = 8
};

/* A value within a payload. Each smaller run is loaded anew, so it is named, not pointed at. */
struct place {
    struct trial *trial;
    struct sf_str event_id;
    bool is_output;
    size_t path[SF_JSON_DEPTH_LIMIT];
    size_t depth;
};

static const struct sf_json *child_at(const struct sf_json *value, size_t index)
{
    if (!value || index >= sf_json_count(value))
        return NULL;
    return value->type == SF_JSON_ARRAY ? value->array.items[index]
                                        : value->object.items[index].value;
}

static const struct sf_json *value_at(const struct place *place)
{
    const struct sf_json *value = NULL;

    SF_EACH (event, &place->trial->best.events)
        if (sf_str_equal(sf_json_text((*event)->id), place->event_id))
            value = place->is_output ? (*event)->output : (*event)->input;
    for (size_t i = 0; i < place->depth; i++)
        value = child_at(value, place->path[i]);
    return value;
}

static size_t count_pieces(void *place)
{
    const struct sf_json *value = value_at(place);

    return sf_json_count(value) + sf_json_text(value).len;
}

static const struct sf_json *text_without(struct sf_str text, size_t from, size_t to,
                                          struct sf_arena *arena)
{
    struct sf_buf rest = {0};

    sf_buf_add(&rest, sf_str_slice(text, 0, sf_utf8_start(text, from)));
    sf_buf_add(&rest, sf_str_from(text, sf_utf8_start(text, to)));
    return sf_json_string(arena, sf_buf_finish(&rest, arena));
}

static const struct sf_json *without(const struct place *place, size_t depth,
                                     const struct sf_json *value, size_t from, size_t to,
                                     struct sf_arena *arena)
{
    if (!sf_json_is_container(value))
        return text_without(sf_json_text(value), from, to, arena);

    struct sf_json *copy =
        value->type == SF_JSON_ARRAY ? sf_json_array(arena) : sf_json_object(arena);
    for (size_t i = 0; i < sf_json_count(value); i++) {
        const struct sf_json *child = child_at(value, i);

        if (depth == place->depth && i >= from && i < to)
            continue;
        if (depth < place->depth && i == place->path[depth])
            child = without(place, depth + 1, child, from, to, arena);
        if (value->type == SF_JSON_ARRAY)
            sf_json_push(arena, copy, child);
        else
            sf_json_add(arena, copy, value->object.items[i].key, child);
    }
    return copy;
}

static bool try_without(void *context, size_t from, size_t to)
{
    const struct place *place = context;
    struct sf_arena arena = {0};
    sf_event_list events = {0};
    struct sf_event changed;

    SF_EACH (event, &place->trial->best.events) {
        bool is_it = sf_str_equal(sf_json_text((*event)->id), place->event_id);
        const struct sf_json **payload = place->is_output ? &changed.output : &changed.input;

        if (is_it) {
            changed = **event;
            *payload = without(place, 0, *payload, from, to, &arena);
        }
        SF_PUSH(&arena, &events, is_it ? &changed : *event);
    }

    bool is_kept = trial_keeps(place->trial, &events);
    sf_arena_release(&arena);
    return is_kept;
}

static void shrink_value(struct place *place)
{
    size_t len = sf_json_text(value_at(place)).len;

    if (len && len < LONG_TEXT)
        return;
    shrink(place->trial, &(struct shrinkable){place, count_pieces, try_without,
                                              SF_MAX(len / PIECES_OF_TEXT, 1), false});
    for (size_t i = 0; i < sf_json_count(value_at(place)) && !place->trial->is_over; i++) {
        place->path[place->depth++] = i;
        shrink_value(place);
        place->depth--;
    }
}

/* An agent makes its own inputs and output, so only what it is given can shrink. */
static bool may_shrink(const struct trial *trial, const struct sf_event *event, bool is_output)
{
    if (sf_is_replay_note(event) ||
        (sf_event_is_result(event) && sf_event_status(event) == SF_STATUS_ERROR))
        return false;
    return trial->test || (is_output ? sf_event_is_result(event) : event->type == SF_RUN_START);
}

void shrink_payloads(struct trial *trial)
{
    struct sf_arena arena = {0};

    for (size_t i = 0; i < 2 * trial->best.events.count && !trial->is_over; i++) {
        const struct sf_event *event = trial->best.events.items[i / 2];
        struct place place = {.trial = trial,
                              .event_id = sf_arena_copy(&arena, sf_json_text(event->id)),
                              .is_output = i % 2};

        if (may_shrink(trial, event, place.is_output))
            shrink_value(&place);
        sf_arena_reset(&arena);
    }
    sf_arena_release(&arena);
}
