#include "page/marks.h"

#include "base/utf8.h"
#include "compare/align.h"

struct side {
    struct sf_str text;
    SF_VEC(uint32_t) words; /* equal numbers for equal words */
    SF_VEC(size_t) starts;  /* with the text's length as a last entry */
    bool *is_shared;
};

static struct side split(struct sf_arena *arena, struct sf_map *known, struct sf_str text)
{
    struct side side = {.text = text};

    for (size_t at = 0, end = 0; at < text.len; at = end) {
        sf_utf8_next(text, &end);
        while (sf_is_alnum(text.ptr[at]) && end < text.len && sf_is_alnum(text.ptr[end]))
            end++;

        const struct sf_map_entry *entry = sf_map_put(known, arena, sf_str_slice(text, at, end));
        SF_PUSH(arena, &side.words, (uint32_t)(entry - known->items));
        SF_PUSH(arena, &side.starts, at);
    }
    SF_PUSH(arena, &side.starts, text.len);
    side.is_shared = SF_NEW_ARRAY(arena, bool, side.starts.count);
    return side;
}

/* A lone space between two changed words reads better as part of the change. */
static bool shows_as_shared(const struct side *side, size_t word)
{
    bool is_inner_space =
        word > 0 && word + 1 < side->words.count && side->text.ptr[side->starts.items[word]] == ' ';

    return side->is_shared[word] &&
           !(is_inner_space && !side->is_shared[word - 1] && !side->is_shared[word + 1]);
}

static const struct sf_json *pieces_of(const struct side *side, struct sf_arena *arena)
{
    struct sf_json *pieces = sf_json_array(arena);
    bool is_shared = true;

    for (size_t word = 0; word < side->words.count; is_shared = !is_shared) {
        size_t from = side->starts.items[word];

        while (word < side->words.count && shows_as_shared(side, word) == is_shared)
            word++;
        sf_json_push(
            arena, pieces,
            sf_json_string(arena, sf_str_slice(side->text, from, side->starts.items[word])));
    }
    return pieces;
}

struct sf_marks sf_mark_words(struct sf_arena *arena, struct sf_str before, struct sf_str after)
{
    struct sf_arena scratch = {0};
    struct sf_map known = {0};
    struct side old = split(&scratch, &known, before);
    struct side new = split(&scratch, &known, after);
    sf_pair_list pairs = {0};

    sf_align(&scratch, old.words.items, old.words.count, new.words.items, new.words.count, &pairs);
    SF_EACH (pair, &pairs)
        old.is_shared[pair->left] = new.is_shared[pair->right] = true;

    struct sf_marks marks = {pieces_of(&old, arena), pieces_of(&new, arena)};
    sf_arena_release(&scratch);
    return marks;
}
