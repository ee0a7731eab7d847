#include "match/guard.h"

#include "compare/difference.h"
#include "match/wording.h"
#include "redact/redact.h"

#include <assert.h>

static enum sf_bearing bearing_of(const struct sf_guard *guard, const struct sf_leaf *leaf)
{
    const struct sf_argument *argument = sf_map_get(&guard->arguments, leaf->argument);

    if (sf_leaf_is_within(leaf, &guard->keys))
        return SF_DECIDES;
    if (sf_leaf_is_within(leaf, &guard->freed))
        return SF_FREED;
    if (!argument || (argument->bearing == SF_IDLE && !sf_argument_has_had(argument, leaf->value)))
        return SF_DECIDES;

    bool is_textual = argument->bearing == SF_TEXT || argument->bearing == SF_PROSE;
    return is_textual && leaf->value->type != SF_JSON_STRING ? SF_DECIDES : argument->bearing;
}

/* What of a leaf must be the same on both sides; NULL if nothing. */
static const struct sf_json *essence_of(const struct sf_guard *guard, struct sf_arena *arena,
                                        const struct sf_leaf *leaf)
{
    switch (bearing_of(guard, leaf)) {
    case SF_DECIDES:
        return leaf->value;
    case SF_TEXT:
        return sf_json_string(arena, sf_wording_plain(arena, sf_json_text(leaf->value)));
    case SF_PROSE:
        return sf_json_string(arena, sf_wording_gist(arena, sf_json_text(leaf->value)));
    default:
        return NULL;
    }
}

static uint64_t bucket_of(const struct sf_guard *guard, const struct sf_json *arguments)
{
    struct sf_arena arena = {0};
    sf_leaf_list leaves = sf_leaves_of(&arena, arguments);
    uint64_t sum = 0;

    SF_EACH (leaf, &leaves) {
        const struct sf_json *essence = essence_of(guard, &arena, leaf);

        sum += essence ? sf_leaf_hash(leaf, essence) : 0;
    }
    sf_arena_release(&arena);
    return sum;
}

void sf_guard_learn(struct sf_guard *guard, struct sf_arena *arena,
                    const struct sf_history *history)
{
    guard->arguments = sf_learn_arguments(arena, history);
    SF_EACH (entry, &history->cases) {
        const struct sf_case *seen = entry->value;
        uint64_t bucket = bucket_of(guard, seen->arguments);
        sf_case_list *cases =
            SF_MAP_ENSURE(&guard->buckets, arena, SF_BYTES_OF(bucket), sf_case_list);

        SF_PUSH(arena, cases, seen);
    }
}

sf_case_list sf_guard_admit(const struct sf_guard *guard, const struct sf_json *arguments)
{
    uint64_t bucket = bucket_of(guard, arguments);
    const sf_case_list *cases = sf_map_get(&guard->buckets, SF_BYTES_OF(bucket));

    return cases ? *cases : (sf_case_list){0};
}

/* The leaves that count towards similarity, as one flat object. */
static const struct sf_json *telling_leaves(const struct sf_guard *guard, struct sf_arena *arena,
                                            const struct sf_json *arguments)
{
    sf_leaf_list leaves = sf_leaves_of(arena, arguments);
    struct sf_json *all = sf_json_object(arena);
    struct sf_json *telling = sf_json_object(arena);

    SF_EACH (leaf, &leaves) {
        enum sf_bearing bearing = bearing_of(guard, leaf);

        if (bearing == SF_DECIDES)
            sf_json_add(arena, telling, leaf->path, leaf->value);
        else if (bearing == SF_TEXT || bearing == SF_PROSE)
            sf_json_add(arena, telling, leaf->path,
                        sf_json_string(arena, sf_wording_plain(arena, sf_json_text(leaf->value))));
        else if (bearing == SF_FREED)
            sf_json_add(arena, all, leaf->path, leaf->value);
    }
    /* If the user freed all there is, likeness is all that remains to go by. */
    return sf_json_sorted(arena, sf_json_count(telling) ? telling : all);
}

double sf_guard_similarity(const struct sf_guard *guard, struct sf_arena *scratch,
                           const struct sf_json *arguments, const struct sf_case *seen,
                           bool *is_cut_short)
{
    struct sf_query query = sf_query_of(scratch, telling_leaves(guard, scratch, arguments));
    double similarity =
        sf_query_similarity(&query, telling_leaves(guard, scratch, seen->arguments));

    *is_cut_short |= query.is_cut_short;
    return similarity;
}

static struct sf_map by_path(const sf_leaf_list *leaves, struct sf_arena *arena)
{
    struct sf_map map = {0};

    SF_EACH (leaf, leaves)
        sf_map_put(&map, arena, leaf->path)->value = leaf;
    return map;
}

static const char *describe(const struct sf_guard *guard, struct sf_arena *arena,
                            const struct sf_leaf *asked, const struct sf_leaf *recorded,
                            bool is_allowed)
{
    static const char *const reasons[][2] = {
        [SF_DECIDES] = {"decides the response", "decides the response"},
        [SF_TEXT] = {"is free text that differs in more than case and spacing",
                     "differs only in case and spacing"},
        [SF_PROSE] = {"is free text that asks something else", "is free text, reworded"},
        [SF_IDLE] = {"", "made no difference in history"},
        [SF_NOISE] = {"", "made no difference in history"},
        [SF_FREED] = {"", "was declared free"},
    };
    const struct sf_leaf *leaf =
        !recorded || (asked && (is_allowed || essence_of(guard, arena, asked))) ? asked : recorded;

    assert(leaf);
    return sf_arena_printf(arena, "'%s' %s: %s here, %s recorded", sf_show(leaf->path).text,
                           reasons[bearing_of(guard, leaf)][is_allowed],
                           sf_json_preview(arena, asked ? asked->value : NULL, 80).ptr,
                           sf_json_preview(arena, recorded ? recorded->value : NULL, 80).ptr);
}

const char *sf_guard_explain(const struct sf_guard *guard, struct sf_arena *scratch,
                             const struct sf_json *arguments, const struct sf_case *seen)
{
    sf_leaf_list leaves[] = {sf_leaves_of(scratch, arguments),
                             sf_leaves_of(scratch, seen->arguments)};
    struct sf_map sides[] = {by_path(&leaves[0], scratch), by_path(&leaves[1], scratch)};
    const char *allowed = NULL;

    for (size_t side = 0; side < 2; side++) {
        SF_EACH (entry, &sides[side]) {
            const struct sf_leaf *asked = side ? sf_map_get(&sides[0], entry->key) : entry->value;
            const struct sf_leaf *recorded =
                side ? entry->value : sf_map_get(&sides[1], entry->key);

            if (asked && recorded && sf_same_value(asked->value, recorded->value))
                continue;
            if (!sf_same_value(asked ? essence_of(guard, scratch, asked) : NULL,
                               recorded ? essence_of(guard, scratch, recorded) : NULL))
                return describe(guard, scratch, asked, recorded, false);
            if (!allowed)
                allowed = describe(guard, scratch, asked, recorded, true);
        }
    }
    return allowed ? allowed : "the arguments are the same";
}
