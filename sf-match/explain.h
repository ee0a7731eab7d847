/* Match results for people. */
#ifndef SF_MATCH_EXPLAIN_H
#define SF_MATCH_EXPLAIN_H

#include "json/json.h"

void explain_result(struct sf_buf *out, const struct sf_json *result, struct sf_arena *arena);

#endif
