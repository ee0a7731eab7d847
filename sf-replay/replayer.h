/* A replay's state, and the answer to each call. */
#ifndef SF_REPLAY_REPLAYER_H
#define SF_REPLAY_REPLAYER_H

#include "derived.h"
#include "ledger.h"
#include "session/answer.h"

/* A call that the agent made and was not refused. */
struct reached_call {
    const struct sf_event *request; /* the recorded one, if it is the same as the agent's */
    const char *action;             /* "substituted", "executed", or one of provenance_names */
    const struct sf_call *recorded; /* the call that it stands for, or NULL */
    struct sf_str id;               /* that it has in this session */
    bool has_other_prompt;          /* its reply was kept, though its request changed */
    bool is_in_order;               /* it came while the run still followed the recording */
};

struct replayer {
    enum sf_policy mode;
    sf_word_list live_tools;
    sf_word_list live_models;
    bool is_verbose;
    bool is_test;
    bool updates;
    bool updates_anyway;
    bool keeps_replies;
    bool has_overridden;
    int64_t live_after; /* a step, or -1 */
    struct sf_recording recording;
    struct comparer comparer;
    struct derived derived;
    const struct sf_map *hooks; /* those announced, if an agent runs behind the proxy; else NULL */

    struct sf_arena arena;
    struct ledger ledger;
    bool has_departed; /* from the recording, as --update and --live-after allow */
    SF_VEC(struct reached_call) reached;
    SF_VEC(const struct sf_json *) redacted_messages; /* of the recording's errors */
    sf_event_list
        made; /* the calls reached, and those of tools with no hook that replies asked for */
    struct sf_map recorded_tools;     /* what the recording says of each tool's hook */
    const struct sf_json *divergence; /* the first; once there is one, every call gets it */
};

/* Check the options against the loaded recording, and its stored fingerprints. */
SF_MUST_USE int replayer_begin(struct replayer *replayer, struct sf_err *err);

struct sf_oracle replayer_oracle(struct replayer *replayer);

/* Whether the agent may leave the recording behind, and end otherwise than it did. */
static inline bool replayer_is_lenient(const struct replayer *replayer)
{
    return replayer->mode == SF_DERIVED || replayer->updates || replayer->live_after >= 0;
}

/* The number of the call that is being answered. */
static inline size_t replayer_call_number(const struct replayer *replayer)
{
    return replayer->reached.count + 1;
}

/* Note a call as reached. `recorded` may be NULL. */
struct reached_call *replayer_reach(struct replayer *replayer, const struct sf_event *live,
                                    struct sf_call *recorded, const char *action,
                                    struct sf_arena *arena);

/* Answer with a recorded call's outcome, and note it as reached. */
struct sf_answer replayer_substitute(struct replayer *replayer, const struct sf_event *live,
                                     struct sf_call *recorded, struct sf_arena *arena);

/* Fail the replay, unless it has failed already, and give the answer that says so. */
struct sf_answer replayer_diverge(struct replayer *replayer, const struct sf_json *why);

void replayer_release(struct replayer *replayer);

#endif
