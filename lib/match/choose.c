#include "match/choose.h"

/* Two candidates whose similarities are this close must agree. */
static const double near_equal = 0.05;

static const char *describe_score(double similarity, double threshold, struct sf_arena *scratch)
{
    return sf_arena_printf(scratch, "closest candidate scored %.2f (threshold %.2f)", similarity,
                           threshold);
}

static const char *with_caveat(const char *reason, bool is_cut_short, struct sf_arena *scratch)
{
    if (!is_cut_short)
        return reason;
    return sf_arena_printf(scratch, "%s; the texts were too long to compare in full", reason);
}

static struct sf_choice choice_of(const struct sf_question *question, struct sf_nearest nearest,
                                  struct sf_arena *scratch)
{
    if (!nearest.found)
        return (struct sf_choice){.reason = "the system has no recorded call of this tool"};

    const char *score = describe_score(nearest.similarity, question->threshold, scratch);
    return (struct sf_choice){
        .example = nearest.found->sightings.items[0].example,
        .is_answer = nearest.similarity >= question->threshold,
        .is_exact = sf_same_value(nearest.found->arguments, question->arguments),
        .similarity = nearest.similarity,
        .reason = with_caveat(score, nearest.is_cut_short, scratch),
    };
}

struct sf_choice sf_choose_plainly(const struct sf_question *question, struct sf_arena *scratch)
{
    return choice_of(question, sf_history_nearest(question->history, scratch, question->arguments),
                     scratch);
}

static struct sf_choice refuse_all(const struct sf_question *question, struct sf_arena *scratch)
{
    struct sf_nearest nearest = sf_history_nearest(question->history, scratch, question->arguments);
    struct sf_choice choice = choice_of(question, nearest, scratch);

    if (choice.is_answer)
        choice.reason = with_caveat(
            sf_guard_explain(question->guard, scratch, question->arguments, nearest.found),
            nearest.is_cut_short, scratch);
    choice.is_answer = false;
    return choice;
}

struct candidate {
    const struct sf_case *seen;
    struct sf_recall recall;
    double likeness; /* by the plain rule */
};

static struct sf_choice settle(const struct sf_question *question, struct candidate best,
                               bool is_exact, bool *is_cut_short, struct sf_arena *scratch)
{
    struct sf_choice choice = {.example = best.seen->sightings.items[0].example,
                               .is_exact = is_exact,
                               .similarity = best.likeness};

    if (!best.recall.sighting) {
        choice.reason = best.recall.why_not;
        return choice;
    }
    choice.example = best.recall.sighting->example;
    choice.similarity = is_exact
                            ? 1
                            : sf_guard_similarity(question->guard, scratch, question->arguments,
                                                  best.seen, is_cut_short);
    choice.is_answer = choice.similarity >= question->threshold;
    choice.reason = choice.is_answer
                        ? sf_guard_explain(question->guard, scratch, question->arguments, best.seen)
                        : describe_score(choice.similarity, question->threshold, scratch);
    return choice;
}

struct sf_choice sf_choose_guarded(const struct sf_question *question, struct sf_arena *scratch)
{
    const struct sf_case *exact = sf_history_exact(question->history, question->arguments);
    sf_case_list admitted = exact ? (sf_case_list){.items = &exact, .count = 1}
                                  : sf_guard_admit(question->guard, question->arguments);
    struct candidate *candidates = SF_NEW_ARRAY(scratch, struct candidate, admitted.count);
    struct sf_query query =
        sf_query_of(scratch, exact || !admitted.count ? NULL : question->arguments);
    const struct candidate *best = NULL;

    for (size_t i = 0; i < admitted.count; i++) {
        struct candidate *next = &candidates[i];

        next->seen = admitted.items[i];
        /* It could be neither the best nor its rival. */
        if (best && best->recall.sighting &&
            sf_query_ceiling(&query, next->seen->arguments) < best->likeness - near_equal)
            continue;
        next->recall = sf_effects_recall(question->effects, scratch, question->tool, next->seen,
                                         question->place);
        next->likeness = exact ? 1 : sf_query_similarity(&query, next->seen->arguments);
        /* One that holds here outranks any that is stale. */
        if (!best || !!next->recall.sighting * 2 + next->likeness >
                         !!best->recall.sighting * 2 + best->likeness)
            best = next;
    }
    if (!best)
        return refuse_all(question, scratch);

    struct candidate chosen = *best;
    for (size_t i = 0; best->recall.sighting && i < admitted.count; i++) {
        const struct sf_sighting *rival = candidates[i].recall.sighting;

        if (rival && rival->outcome != best->recall.sighting->outcome &&
            candidates[i].likeness >= best->likeness - near_equal)
            chosen.recall =
                (struct sf_recall){.why_not = "near-equal candidates disagree about the response"};
    }

    struct sf_choice choice = settle(question, chosen, exact != NULL, &query.is_cut_short, scratch);
    choice.reason = with_caveat(choice.reason, query.is_cut_short, scratch);
    return choice;
}
