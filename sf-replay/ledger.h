/* The recorded calls: which are still due, and which of those a live call is. */
#ifndef SF_REPLAY_LEDGER_H
#define SF_REPLAY_LEDGER_H

#include "compare.h"
#include "trace/recording.h"

enum fate {
    WAITING,
    ANSWERED,
    EXECUTED
};

/* The `state` of each recorded call. */
struct entry {
    enum fate fate;
    /* Of a proxied call: the hook's call that was running all the while, and may have made it. */
    const struct sf_call *within;
    const struct sf_json *new_output, *new_failure; /* from --override and --fail */
    bool has_digest[2];                             /* without the rules, and with them */
    struct sf_digest digests[2];
};

static inline struct entry *entry_of(const struct sf_call *call)
{
    return call->state;
}

struct ledger {
    struct sf_recording *recording;
    struct comparer *comparer;
    enum sf_order order;
    int64_t last_step; /* calls after this one are not held to */
    bool has_proxied_calls;

    size_t first_due; /* none before these two is due, or required */
    size_t first_required;
    size_t reordered;
};

/* Set the first three, then call this. */
void ledger_begin(struct ledger *ledger);

/* Not yet made, and not nested in a call that did not run. */
bool call_is_due(const struct sf_call *call);

/* Due, and not perhaps the work of a call that was answered from the recording. */
bool call_is_required(const struct sf_call *call);

/* The first required call, or NULL. */
struct sf_call *ledger_next(struct ledger *ledger);

/* Whether both are calls of the same tool, or model and provider. */
bool same_callee(struct ledger *ledger, const struct sf_event *recorded,
                 const struct sf_event *live, struct sf_arena *arena);

/* What a call is of and its input, as one value. */
const struct sf_json *content_of(struct comparer *comparer, const struct sf_event *call,
                                 bool under_rules, struct sf_arena *arena);

struct found {
    struct sf_call *call; /* NULL if there is none */
    bool needs_rules;
};

/* The due call that `live` is, as far as `order` lets it stray. The earliest exact one wins. */
struct found ledger_find(struct ledger *ledger, enum sf_order order, const struct sf_event *live,
                         struct sf_arena *arena);

/* The first such call of the same callee, whatever its input; or NULL. */
struct sf_call *ledger_find_callee(struct ledger *ledger, enum sf_order order,
                                   const struct sf_event *live, struct sf_arena *arena);

/* A call like `live` that was made already, or NULL. */
struct sf_call *ledger_find_used(struct ledger *ledger, const struct sf_event *live,
                                 struct sf_arena *arena);

#endif
