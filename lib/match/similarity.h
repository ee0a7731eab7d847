/* How alike two sets of arguments are, from 0 to 1. docs/sf-match.md gives the rule. */
#ifndef SF_MATCH_SIMILARITY_H
#define SF_MATCH_SIMILARITY_H

#include "match/ratio.h"
#include "json/json.h"

/* New arguments, prepared once to be held against many examples. */
struct sf_query {
    const struct sf_json *arguments; /* sorted by name */
    struct sf_probe **probes;        /* for each that is a string */
    bool is_cut_short;               /* some score may be too low; see sf_probe_ratio */
};

struct sf_query sf_query_of(struct sf_arena *arena, const struct sf_json *arguments);

/* In both, `recorded` must be sorted by name. The ceiling is never below the similarity. */
double sf_query_similarity(struct sf_query *query, const struct sf_json *recorded);
double sf_query_ceiling(struct sf_query *query, const struct sf_json *recorded);

/* Equal but for key order and the spelling of numbers: 5 is 5.0. */
bool sf_same_value(const struct sf_json *a, const struct sf_json *b);

#endif
