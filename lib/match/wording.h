/* Whether two pieces of free text ask the same thing. The small words it knows are English. */
#ifndef SF_MATCH_WORDING_H
#define SF_MATCH_WORDING_H

#include "base/arena.h"

/* Its words and symbols, one space apart, in lowercase unless the text looks like code. */
struct sf_str sf_wording_plain(struct sf_arena *arena, struct sf_str text);

/* What is left without filler words, endings and, where it cannot matter, order. Rewordings share
 * it. */
struct sf_str sf_wording_gist(struct sf_arena *arena, struct sf_str text);

#endif
