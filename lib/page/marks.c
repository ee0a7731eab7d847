#include "page/marks.h"

#include "compare/align.h"

struct side {
    struct sf_tokens words;
    bool *is_shared;
};

static struct side split(struct sf_arena *arena, struct sf_map *known, struct sf_str text)
{
    struct sf_tokens words = sf_tokenize(arena, known, text);

    return (struct side){words, SF_NEW_ARRAY(arena, bool, words.starts.count)};
}

/* A lone space between two changed words reads better as part of the change. */
static bool shows_as_shared(const struct side *side, size_t word)
{
    bool is_inner_space = word > 0 && word + 1 < side->words.ids.count &&
                          side->words.text.ptr[side->words.starts.items[word]] == ' ';

    return side->is_shared[word] &&
           !(is_inner_space && !side->is_shared[word - 1] && !side->is_shared[word + 1]);
}

static const struct sf_json *pieces_of(const struct side *side, struct sf_arena *arena)
{
    struct sf_json *pieces = sf_json_array(arena);
    bool is_shared = true;

    for (size_t word = 0; word < side->words.ids.count; is_shared = !is_shared) {
        size_t from = side->words.starts.items[word];

        while (word < side->words.ids.count && shows_as_shared(side, word) == is_shared)
            word++;
        sf_json_push(arena, pieces,
                     sf_json_string(arena, sf_str_slice(side->words.text, from,
                                                        side->words.starts.items[word])));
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

    sf_align(&scratch, old.words.ids.items, old.words.ids.count, new.words.ids.items,
             new.words.ids.count, &pairs);
    SF_EACH (pair, &pairs)
        old.is_shared[pair->left] = new.is_shared[pair->right] = true;

    struct sf_marks marks = {pieces_of(&old, arena), pieces_of(&new, arena)};
    sf_arena_release(&scratch);
    return marks;
}
