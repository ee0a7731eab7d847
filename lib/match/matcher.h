/* Answering tool calls from a system. */
#ifndef SF_MATCH_MATCHER_H
#define SF_MATCH_MATCHER_H

#include "base/warn.h"
#include "match/effects.h"
#include "system/timeline.h"

/* Set the options from SF_MATCHER_DEFAULTS and SF_MATCHER_OPTIONS, and leave the rest zero. */
struct sf_matcher {
    const char *agent;
    double threshold;
    bool is_unguarded;
    sf_word_list keys, freed; /* TOOL.ARGUMENT */
    sf_word_list stubs;       /* TOOL=JQ */
    struct sf_warner warner;

    struct sf_arena arena;
    const struct sf_json *system; /* NULL if there are only stubs */
    struct sf_map tools;
    struct sf_effects effects;
};

#define SF_MATCHER_DEFAULTS {.threshold = 0.5}

#define SF_MATCHER_OPTIONS(matcher)                                                          \
    {"agent", "NAME", "which system, if the file holds several", .text = &(matcher)->agent}, \
        {"threshold", "0.5", "the least similarity that may be answered",                    \
         .number = &(matcher)->threshold},                                                   \
        {"key", "TOOL.ARG", "this argument decides the response", .list = &(matcher)->keys}, \
        {"free", "TOOL.ARG", "this argument may differ", .list = &(matcher)->freed},         \
        {"stub", "TOOL=JQ", "compute this tool's response from its arguments",               \
         .list = &(matcher)->stubs},                                                         \
    {                                                                                        \
        "no-guard", NULL, "answer by similarity alone", .flag = &(matcher)->is_unguarded     \
    }

/* The values of --on-unavailable: 0 is "return" and 1 "raise". */
extern const char *const sf_miss_actions[];

/* Load the system at `path`, if that is not NULL, and check the options. Release it even if this
 * fails. */
SF_MUST_USE int sf_matcher_open(struct sf_matcher *matcher, const char *path, struct sf_err *err);
void sf_matcher_release(struct sf_matcher *matcher);

/*
 * The match result that docs/sf-match.md describes, or NULL if a stub failed. The call is noted on
 * its run's timeline. `arguments` must be an object, and redacted, as examples are.
 */
const struct sf_json *sf_matcher_answer(struct sf_matcher *matcher, struct sf_timeline *timeline,
                                        struct sf_arena *scratch, struct sf_str name,
                                        const struct sf_json *arguments, struct sf_err *err);

/* The same, for a call whose `place` the caller has from sf_timeline_add. */
const struct sf_json *sf_matcher_answer_at(struct sf_matcher *matcher, const struct sf_json *place,
                                           struct sf_arena *scratch, struct sf_str name,
                                           const struct sf_json *arguments, struct sf_err *err);

static inline bool sf_match_is_miss(const struct sf_json *result)
{
    return sf_str_is(sf_json_get_text(result, "source"), "unavailable");
}

#endif
