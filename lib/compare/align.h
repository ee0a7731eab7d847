/* Lining up two sequences, so that what they share is paired. */
#ifndef SF_COMPARE_ALIGN_H
#define SF_COMPARE_ALIGN_H

#include "base/map.h"

struct sf_pair {
    size_t left, right;
};

typedef SF_VEC(struct sf_pair) sf_pair_list;

/*
 * Append the positions of a longest common subsequence, in order. If the two differ in thousands
 * of places, or are very long and repetitive, pair only their common start and end, and return
 * false.
 */
bool sf_align(struct sf_arena *arena, const uint32_t *left, size_t left_count,
              const uint32_t *right, size_t right_count, sf_pair_list *pairs);

/* A text cut into words and the single characters between them. */
struct sf_tokens {
    struct sf_str text;
    SF_VEC(uint32_t) ids;
    SF_VEC(size_t) starts; /* with the text's length as a last entry */
};

/* Texts that share `known` get equal ids for equal tokens. */
struct sf_tokens sf_tokenize(struct sf_arena *arena, struct sf_map *known, struct sf_str text);

/*
 * The new text with [-what went-] and {+what came+} marked, and long unchanged stretches left out.
 * If sf_align gave up, all between the first and last change is marked as one, and a note says so.
 */
struct sf_str sf_changed_words(struct sf_arena *arena, struct sf_str before, struct sf_str after);

#endif
