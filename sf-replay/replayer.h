/* A replay's state, and the strict rule: each call must be the next one that was recorded. */
#ifndef SF_REPLAY_REPLAYER_H
#define SF_REPLAY_REPLAYER_H

#include "compare.h"
#include "derived.h"
#include "session/answer.h"
#include "trace/recording.h"

/* A call that the agent made and was not refused. */
struct reached_call {
    const struct sf_event *request;
    const char *action; /* "substituted", "executed", or in derived mode one of provenance_names */
};

struct replayer {
    enum sf_policy mode;
    sf_word_list live_tools;
    sf_word_list live_models;
    bool is_verbose;
    struct sf_recording recording;
    struct derived derived;
    struct sf_redactor
        *redactor; /* shared with the recorder of -o, so that it hides what we learn */

    struct sf_arena arena;
    size_t cursor; /* in the recording's calls */
    SF_VEC(struct reached_call) reached;
    SF_VEC(const struct sf_json *) redacted_messages; /* of the recording's errors */
    const struct sf_json *divergence; /* the first; once there is one, every call gets it */
};

/* Check the options against the loaded recording, and its stored fingerprints. */
SF_MUST_USE int replayer_begin(struct replayer *replayer, struct sf_err *err);

struct sf_oracle replayer_oracle(struct replayer *replayer);

/* The recorded calls that the agent has yet to make, without those nested in them. */
struct sf_json *replayer_pending(const struct replayer *replayer, struct sf_arena *arena);

/* The divergence that pending calls are, if the run ends here; else NULL. */
const struct sf_json *replayer_leftovers(const struct replayer *replayer, struct sf_arena *arena);

/* What the first broken rule says about the calls reached, or NULL. */
const char *replayer_check_trajectory(struct replayer *replayer, const struct sf_json *rules,
                                      struct sf_arena *arena);

/* {"kind","label","action","input"} for each call reached. */
struct sf_json *replayer_reached(const struct replayer *replayer, struct sf_arena *arena);

/* Answer with a recorded call's outcome, and note it as reached. */
struct sf_answer replayer_substitute(struct replayer *replayer, struct sf_call *recorded,
                                     struct sf_arena *arena);

/* Fail the replay, unless it has failed already, and give the answer that says so. */
struct sf_answer replayer_diverge(struct replayer *replayer, const struct sf_json *why);

void replayer_release(struct replayer *replayer);

#endif
