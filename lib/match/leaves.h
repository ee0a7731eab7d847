/* Arguments taken apart, so that a value inside a list or an object can be judged by itself. */
#ifndef SF_MATCH_LEAVES_H
#define SF_MATCH_LEAVES_H

#include "json/json.h"

/* A scalar, or an empty container. */
struct sf_leaf {
    struct sf_str path;     /* with positions: flights[0].date */
    struct sf_str argument; /* without: flights.date */
    const struct sf_json *value;
};

typedef SF_VEC(struct sf_leaf) sf_leaf_list;

sf_leaf_list sf_leaves_of(struct sf_arena *arena, const struct sf_json *arguments);

/* Of `value` standing at the leaf's path. Sums of these stand for sets of leaves. */
uint64_t sf_leaf_hash(const struct sf_leaf *leaf, const struct sf_json *value);

/* Whether it is one of those arguments, or lies within one. */
bool sf_leaf_is_within(const struct sf_leaf *leaf, const sf_str_list *arguments);

#endif
