/* Blanking the parts of a text that a pattern matches. */
#ifndef SF_NOISE_MASK_H
#define SF_NOISE_MASK_H

#include "base/arena.h"
#include "base/err.h"

/* The patterns that go by a name, the narrowest first. The list ends with NULL. */
extern const char *const sf_mask_names[];

struct sf_mask;

/* One of those names, or a POSIX extended pattern that may also use \d, \s, \w and (?:. */
struct sf_mask *sf_mask_compile(const char *source, struct sf_err *err);
void sf_mask_free(struct sf_mask *mask);

/* `text` itself if nothing in it matches. */
struct sf_str sf_mask_apply(const struct sf_mask *mask, struct sf_arena *arena, struct sf_str text);

#endif
