/* Where two JSON values differ. Equality is that of the canonical form. */
#ifndef SF_COMPARE_DIFFERENCE_H
#define SF_COMPARE_DIFFERENCE_H

#include "json/json.h"

struct sf_difference {
    struct sf_str path;             /* as Stepfork writes it: items[0].name, and "" for the root */
    struct sf_str jq_path;          /* .items[0].name, and "." for the root */
    const struct sf_json *expected; /* NULL if only the other side has it */
    const struct sf_json *actual;
};

typedef SF_VEC(struct sf_difference) sf_difference_list;

/* The first `most` differences: objects are walked by sorted key, and arrays by index. */
sf_difference_list sf_differences(struct sf_arena *arena, const struct sf_json *expected,
                                  const struct sf_json *actual, size_t most);

/* Each side as a short line of JSON. Two long strings are cut to the place where they part. */
struct sf_excerpts {
    struct sf_str expected;
    struct sf_str actual;
};

struct sf_excerpts sf_difference_excerpts(struct sf_arena *arena,
                                          const struct sf_difference *difference);

/* `value` as one line of JSON, cut to about `width` bytes. "nothing" if it is absent. */
struct sf_str sf_json_preview(struct sf_arena *arena, const struct sf_json *value, size_t width);

#endif
