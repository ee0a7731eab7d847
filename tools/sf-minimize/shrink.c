#include "shrink.h"

#include "trace/proxied.h"

enum {
    MANY_PIECES = 8
};

void shrink(const struct trial *trial, const struct shrinkable *list)
{
    for (size_t size = list->count(list->context); size && !trial->is_over;) {
        size_t before = list->count(list->context);

        for (size_t at = 0, count; at < (count = list->count(list->context)) && !trial->is_over;) {
            /* An update may put back what was dropped, and then it is needed after all. */
            if (!list->try_without(list->context, at, SF_MIN(at + size, count)) ||
                list->count(list->context) >= count)
                at += size;
        }

        size_t after = list->count(list->context);
        if (size <= list->smallest_piece ||
            (list->is_hasty && after == before && before / size >= MANY_PIECES))
            break;
        size = (SF_MIN(size, after) + 1) / 2;
    }
}

static bool is_unit(const struct sf_event *event)
{
    return sf_event_is_call(event) || (event->type == SF_STATE_CHANGE && !sf_is_replay_note(event));
}

static size_t count_units(void *context)
{
    const struct trial *trial = context;
    size_t count = 0;

    SF_EACH (event, &trial->best.events)
        count += is_unit(*event);
    return count;
}

static bool try_without_units(void *context, size_t from, size_t to)
{
    struct trial *trial = context;
    struct sf_arena arena = {0};
    struct sf_map dropped = {0};
    sf_event_list kept = {0};
    size_t unit = 0;

    SF_EACH (each, &trial->best.events) {
        const struct sf_event *event = *each;
        const struct sf_node *owner = event->call ? event->call : event->node->outer;
        bool is_dropped = is_unit(event) && unit >= from && unit < to;

        unit += is_unit(event);
        if (is_dropped ||
            (owner && event->type != SF_RUN_END && sf_map_find(&dropped, sf_node_id(owner))))
            sf_map_add(&dropped, &arena, sf_node_id(event->node));
        else
            SF_PUSH(&arena, &kept, event);
    }

    bool is_kept = trial_keeps(trial, &kept);
    sf_arena_release(&arena);
    return is_kept;
}

void shrink_calls(struct trial *trial, bool is_hasty)
{
    shrink(trial, &(struct shrinkable){trial, count_units, try_without_units, 1, is_hasty});
}
