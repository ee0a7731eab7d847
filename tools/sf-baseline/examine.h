/* Whether a bundle is fit to be a baseline, or to be compared with one. */
#ifndef SF_BASELINE_EXAMINE_H
#define SF_BASELINE_EXAMINE_H

#include "base/warn.h"
#include "json/json.h"

struct examined {
    struct sf_json *summary; /* redacted, with Stepfork's fields; "name" and "path" are left null */
    bool holds_secret;       /* redaction at the full level would change an event */
};

/* Fail unless the bundle at `path` is valid, sealed, unchanged and finished. */
SF_MUST_USE int examine(struct examined *result, struct sf_arena *arena, const char *path,
                        struct sf_warner warner, struct sf_err *err);

#endif
