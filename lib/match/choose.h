/* Choosing the example that answers a call, or saying why none does. */
#ifndef SF_MATCH_CHOOSE_H
#define SF_MATCH_CHOOSE_H

#include "match/effects.h"
#include "match/guard.h"

struct sf_question {
    struct sf_str tool;
    const struct sf_json *arguments;
    const struct sf_json *place;
    double threshold;
    const struct sf_history *history;
    const struct sf_guard *guard; /* these two only for sf_choose_guarded */
    const struct sf_effects *effects;
};

struct sf_choice {
    const struct sf_json *example; /* the answer, or the closest candidate; NULL if there is none */
    bool is_answer;
    bool is_exact;
    double similarity;
    const char *reason;
};

struct sf_choice sf_choose_plainly(const struct sf_question *question, struct sf_arena *scratch);
struct sf_choice sf_choose_guarded(const struct sf_question *question, struct sf_arena *scratch);

#endif
