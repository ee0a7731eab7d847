#include "verdict.h"

#include "judge.h"
#include "progress.h"
#include "unhooked.h"

static const struct sf_json *judge_trajectory(const struct judge *judge)
{
    const struct sf_json *rules = judge->expected->trajectory;
    const char *broken =
        rules ? progress_check_trajectory(judge->replayer, rules, judge->arena) : NULL;

    return broken
               ? divergence(judge->arena, "trajectory_mismatch", "trajectory mismatch: %s", broken)
               : NULL;
}

/* The wrong script, or one that crashes early, must not empty a recording. */
static const struct sf_json *judge_update(const struct judge *judge)
{
    struct replayer *replayer = judge->replayer;
    size_t dropped = sf_json_count(progress_pending(replayer, judge->arena));

    if (!replayer->updates || replayer->updates_anyway || !dropped)
        return NULL;
    if (replayer->reached.count && !judge->ending->has_failed)
        return unhooked_check_end(replayer, judge->arena);
    return divergence(judge->arena, "calls_left_over",
                      "the agent %s, so an update would drop %zu recorded call(s); if that is "
                      "meant, use --update-anyway",
                      replayer->reached.count ? "failed" : "made no call", dropped);
}

static const struct sf_json *find_divergence(struct judge *judge)
{
    const struct sf_ending *ending = judge->ending;
    const struct sf_json *why = judge->replayer->divergence;

    if (why)
        return why;
    if (ending->cut_code)
        return divergence(judge->arena, ending->cut_code, "the replay was cut short: %s",
                          strcmp(ending->cut_code, "timeout") == 0 ? "the agent timed out"
                                                                   : "it was interrupted");
    /* A crash is the cause of the calls that it leaves over, and so the better thing to say. */
    if (ending->has_failed && !is_expected_failure(judge))
        return judge_failure(judge);
    if ((why = progress_leftovers(judge->replayer, judge->arena)) || (why = judge_update(judge)) ||
        (why = judge_trajectory(judge)) || (why = judge_calls(judge)))
        return why;
    if (ending->has_failed)
        return judge_failure(judge);
    if (ending->has_ended)
        return judge_success(judge);
    /* Calls alone may be piped in, but a run that began must end. */
    if (expect_judges_output(judge->expected) || judge->expected->failure ||
        (ending->has_begun && judge->replayer->recording.end))
        return divergence(judge->arena, "no_run_end",
                          "the events ended without a run_end, so the final output is missing");
    return NULL;
}

static const char *name_verdict(const struct judge *judge)
{
    if (strcmp(judge->behavior, "failure_type_matched") == 0)
        return "reproduced_failure";
    return strcmp(judge->behavior, "matched") == 0 && !judge->replayer->has_departed &&
                   judge->replayer->mode != SF_DERIVED
               ? "matched"
               : "completed";
}

static const struct sf_json *count_calls(const struct replayer *replayer, struct sf_arena *arena)
{
    struct sf_json *counts = sf_json_object(arena);
    size_t executed = 0;

    SF_EACH (reached, &replayer->reached)
        executed += strcmp(reached->action, "executed") == 0;
    sf_json_set_count(arena, counts, "substituted", replayer->reached.count - executed);
    sf_json_set_count(arena, counts, "executed", executed);
    sf_json_set_count(arena, counts, "left_over", sf_json_count(progress_pending(replayer, arena)));
    return counts;
}

static const struct sf_json *count_rules(const struct replayer *replayer, struct sf_arena *arena)
{
    struct sf_json *counts = sf_json_object(arena);
    struct sf_json *needed = sf_json_object(arena);
    size_t passed_over = 0;

    SF_EACH (rule, &replayer->comparer.needed)
        sf_json_add(arena, needed, rule->key, sf_json_int(arena, (int64_t)*(size_t *)rule->value));
    SF_EACH (call, &replayer->recording.calls) {
        const struct sf_call *within = entry_of(*call)->within;

        passed_over += within && call_is_due(*call) && entry_of(within)->fate == ANSWERED;
    }
    sf_json_set_cstring(arena, counts, "order", sf_order_names[replayer->ledger.order]);
    sf_json_set_count(arena, counts, "reordered", replayer->ledger.reordered);
    sf_json_set_count(arena, counts, "passed_over", passed_over);
    sf_json_set_count(arena, counts, "matches", replayer->comparer.rule_matches);
    sf_json_set(arena, counts, "needed", needed);
    return counts;
}

struct sf_json *verdict_of(struct replayer *replayer, const struct sf_ending *ending,
                           const struct expectations *expected)
{
    struct sf_arena *arena = &replayer->arena;
    struct judge judge = {replayer, arena, ending, expected, "not_checked"};
    const struct sf_json *why = find_divergence(&judge);
    struct sf_json *verdict = sf_json_object(arena);
    struct sf_json *failure = NULL;

    if (ending->has_failed) {
        failure = sf_json_object(arena);
        sf_json_set_cstring(arena, failure, "type", shown_clean(&judge, ending->error_type));
        sf_json_set_cstring(arena, failure, "message", shown_clean(&judge, ending->error_message));
    }
    sf_json_set_cstring(arena, verdict, "verdict", why ? "diverged" : name_verdict(&judge));
    SF_EACH_MEMBER (member, why)
        sf_json_add(arena, verdict, member->key, member->value);
    sf_json_set_cstring(arena, verdict, "mode", sf_policy_names[replayer->mode]);
    sf_json_set(arena, verdict, "calls", count_calls(replayer, arena));
    sf_json_set(arena, verdict, "rules", count_rules(replayer, arena));
    for (int i = 0; replayer->mode == SF_DERIVED && i < PROVENANCE_COUNT; i++)
        sf_json_set_count(arena, verdict, provenance_names[i], replayer->derived.counts[i]);
    sf_json_set_cstring(arena, verdict, "behavior", judge.behavior);
    sf_json_set(arena, verdict, "failure", failure);
    return verdict;
}
