/*
 * Many sets of arguments, stored by name. That gives a rough ceiling on every set's similarity to a
 * new call in a few tight loops, so that only the promising ones need be scored.
 */
#ifndef SF_MATCH_COLUMNS_H
#define SF_MATCH_COLUMNS_H

#include "match/similarity.h"

/* Start from {0}. */
struct sf_columns {
    struct sf_map by_name;
    SF_VEC(uint32_t) widths; /* each set's number of arguments */
};

void sf_columns_add(struct sf_columns *columns, struct sf_arena *arena,
                    const struct sf_json *arguments);

/* For each set, in the order added: a number that is never below sf_query_similarity. */
double *sf_columns_ceilings(const struct sf_columns *columns, struct sf_arena *scratch,
                            const struct sf_query *query);

#endif
