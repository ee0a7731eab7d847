/* Marking the words in which two texts differ. */
#ifndef SF_PAGE_MARKS_H
#define SF_PAGE_MARKS_H

#include "json/json.h"

/* Each text whole, as an array of pieces: shared, its own, shared, and so on. */
struct sf_marks {
    const struct sf_json *before, *after;
};

struct sf_marks sf_mark_words(struct sf_arena *arena, struct sf_str before, struct sf_str after);

#endif
