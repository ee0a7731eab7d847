/* The arguments of --pseudonymize, each of which picks values out of events. */
#ifndef SF_HASH_PICKERS_H
#define SF_HASH_PICKERS_H

#include "base/warn.h"
#include "dictionary.h"
#include "expr/expr.h"

struct picker {
    const char *source;
    enum {
        PICKS_EMAILS,
        PICKS_PHONES,
        PICKS_BY_PATTERN,
        PICKS_BY_JQ,
    } kind;
    struct sf_expr *expr;
    bool has_picked;
    bool has_picked_short_value;
};

/* Start from {0}. */
struct pickers {
    struct sf_arena arena;
    SF_VEC(struct picker) list;
};

/* `source` must outlive the pickers. */
SF_MUST_USE int pickers_add(struct pickers *pickers, const char *source, struct sf_err *err);

/* Add to `dictionary` what they pick: jq from `event`, which may be NULL; the others from
 * `content`. */
SF_MUST_USE int pickers_apply(struct pickers *pickers, const struct sf_json *event,
                              const struct sf_json *content, struct dictionary *dictionary,
                              struct sf_arena *scratch, struct sf_err *err);

/* At the end of the input, warn of each that probably did not do what was meant. */
void pickers_warn(const struct pickers *pickers, const struct sf_warner *warner);

void pickers_release(struct pickers *pickers);

#endif
