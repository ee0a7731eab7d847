#include "steps/pairing.h"

enum likeness {
    SAME_STEP,
    SAME_INPUT,
    SAME_LABEL,
    SAME_TYPE,
    LIKENESS_COUNT
};

struct search {
    struct sf_arena *arena;
    /* For each side and likeness, a number for each step that is equal where steps are alike. */
    uint32_t *classes[2][LIKENESS_COUNT];
    struct sf_pairing result;
};

static void classify(struct search *search, struct sf_map *known, int side,
                     const sf_step_list *steps)
{
    struct sf_arena *arena = search->arena;

    for (int likeness = 0; likeness < LIKENESS_COUNT; likeness++) {
        search->classes[side][likeness] = SF_NEW_ARRAY(arena, uint32_t, steps->count);
        for (size_t i = 0; i < steps->count; i++) {
            const struct sf_step *step = &steps->items[i];
            const struct sf_json *content =
                likeness == SAME_STEP ? step->fields : sf_json_get(step->fields, "input");
            struct sf_buf key = {0};

            sf_buf_printf(&key, "%s %s ", step->type,
                          likeness <= SAME_INPUT ? sf_json_fingerprint(content).hex : "");
            sf_buf_add(&key, likeness <= SAME_LABEL ? step->label : SF_NO_STR);

            const struct sf_map_entry *entry = sf_map_put(known, arena, sf_buf_str(&key));
            search->classes[side][likeness][i] = (uint32_t)(entry - known->items);
            sf_buf_release(&key);
        }
    }
}

/* Pair the steps from `from` up to `to`, and the gaps that remain by the next, looser likeness. */
static void pair_between(struct search *search, struct sf_pair from, struct sf_pair to,
                         int likeness)
{
    const struct sf_pair origin = from;
    sf_pair_list found = {0};

    if (likeness == LIKENESS_COUNT || from.left == to.left || from.right == to.right)
        return;
    if (!sf_align(search->arena, search->classes[0][likeness] + from.left, to.left - from.left,
                  search->classes[1][likeness] + from.right, to.right - from.right, &found))
        search->result.is_rough = true;
    SF_EACH (each, &found) {
        struct sf_pair pair = {origin.left + each->left, origin.right + each->right};

        pair_between(search, from, pair, likeness + 1);
        SF_PUSH(search->arena, &search->result.pairs, pair);
        from = (struct sf_pair){pair.left + 1, pair.right + 1};
    }
    pair_between(search, from, to, likeness + 1);
}

struct sf_pairing sf_pair_steps(const sf_step_list *baseline, const sf_step_list *candidate,
                                struct sf_arena *arena)
{
    struct search search = {.arena = arena};
    struct sf_map known = {0};

    classify(&search, &known, 0, baseline);
    classify(&search, &known, 1, candidate);
    pair_between(&search, (struct sf_pair){0, 0},
                 (struct sf_pair){baseline->count, candidate->count}, SAME_STEP);
    return search.result;
}
