#include "verdict.h"

#include "miss.h"
#include "progress.h"
#include "unhooked.h"

enum {
    PREVIEW_WIDTH = 300
};

struct judge {
    struct replayer *replayer;
    struct sf_arena *arena;
    const struct sf_ending *ending;
    const struct expectations *expected;
    const char *behavior; /* how the ending compares with the recorded one */
};

static const char *shown(const struct judge *judge, const struct sf_json *text)
{
    struct sf_str clean =
        sf_redact_text(judge->replayer->comparer.redactor, judge->arena, sf_json_text(text));

    return sf_arena_printf(judge->arena, "%s", sf_show(clean).text);
}

static const struct sf_json *last_error_type(const struct sf_recording *recording)
{
    for (size_t i = recording->events.count; i-- > 0;)
        if (recording->events.items[i]->type == SF_ERROR)
            return recording->events.items[i]->error_type;
    return NULL;
}

static bool repeats_recorded_failure(const struct judge *judge)
{
    const struct sf_recording *recording = &judge->replayer->recording;
    const struct sf_json *type = judge->ending->error_type;

    return sf_recording_has_failed(recording) &&
           (sf_json_equal(type, recording->manifest.failure.type) ||
            sf_json_equal(type, last_error_type(recording)));
}

static bool is_expected_failure(const struct judge *judge)
{
    return judge->expected->failure
               ? sf_json_equal(judge->expected->failure, judge->ending->error_type)
               : repeats_recorded_failure(judge);
}

/* In a test, the recorded failure is the bug, unless the expectations say that it is meant. */
static bool must_succeed(const struct judge *judge)
{
    return !judge->expected->failure && (judge->expected->success || judge->replayer->is_test);
}

static const struct sf_json *judge_failure(struct judge *judge)
{
    const struct sf_recording *recording = &judge->replayer->recording;
    const char *type = shown(judge, judge->ending->error_type);
    const char *message = shown(judge, judge->ending->error_message);

    if (is_expected_failure(judge)) {
        judge->behavior = "failure_type_matched";
        if (!must_succeed(judge))
            return NULL;
        return divergence(judge->arena, "agent_failed",
                          "the agent failed as it did in the recording: %s: %s", type, message);
    }
    judge->behavior = "different";
    if (judge->expected->failure)
        return divergence(judge->arena, "agent_failed",
                          "the run should fail with %s, but the agent failed with %s: %s",
                          shown(judge, judge->expected->failure), type, message);
    if (!sf_recording_has_failed(recording))
        return divergence(judge->arena, "agent_failed",
                          "the agent failed, though the recorded run did not: %s: %s", type,
                          message);
    return divergence(judge->arena, "agent_failed",
                      "the recorded run failed with %s, but the agent failed with %s: %s",
                      shown(judge, recording->manifest.failure.type), type, message);
}

/* What a command printed, in the form that the expectation has: JSON, or text without its last
 * newline. */
static const struct sf_json *as_expected(const struct sf_ending *ending,
                                         const struct sf_json *expected, struct sf_arena *arena)
{
    struct sf_str printed = sf_json_text(ending->output);
    const struct sf_json *parsed = sf_json_parse(arena, printed, NULL);

    if (!ending->is_stdout || sf_str_ends(sf_json_text(expected), "\n"))
        return ending->output;
    if (parsed && (!sf_json_is(expected, SF_JSON_STRING) || parsed->type == SF_JSON_STRING))
        return parsed;
    printed.len -= sf_str_ends(printed, "\n");
    return sf_json_string(arena, printed);
}

const struct sf_json *verdict_comparable_output(const struct replayer *replayer,
                                                const struct sf_ending *ending,
                                                struct sf_arena *arena)
{
    const struct sf_json *recorded =
        replayer->recording.end ? replayer->recording.end->output : NULL;

    return sf_json_is(recorded, SF_JSON_STRING) ? ending->output
                                                : as_expected(ending, recorded, arena);
}

/* JSON that a command printed is compared as JSON where rules by path could apply to it. */
static bool agree_as_json(struct judge *judge, struct sides *sides)
{
    struct sides parsed = {
        .recorded = sf_json_parse(judge->arena, sf_json_text(sides->recorded), NULL),
        .live = sf_json_parse(judge->arena, sf_json_text(sides->live), NULL),
    };

    if (!judge->ending->is_stdout || !parsed.recorded || !parsed.live ||
        sf_json_equal(parsed.recorded, parsed.live))
        return false;
    *sides = parsed;
    return agree_under_rules(&judge->replayer->comparer, judge->arena, parsed);
}

static const struct sf_json *compare_output(struct judge *judge, const struct sf_json *wanted,
                                            const struct sf_json *output)
{
    struct comparer *comparer = &judge->replayer->comparer;
    struct sides sides = {NULL, wanted, output};

    judge->behavior = "matched";
    if (values_agree(comparer->redactor, judge->arena, wanted, output))
        return NULL;
    if (agree_under_rules(comparer, judge->arena, sides) || agree_as_json(judge, &sides)) {
        count_rule_match(comparer, judge->arena, sides);
        return NULL;
    }
    judge->behavior = "different";

    struct mismatch found = find_mismatch(comparer, judge->arena, sides);
    struct sf_json *why = divergence(
        judge->arena, "output_mismatch", "behavior mismatch at '%s': expected %s, got %s",
        sf_show(found.plain_path).text, found.expected.ptr, found.actual.ptr);
    miss_add_differences(comparer, why, sides, judge->arena);
    if (judge->expected->output)
        sf_json_remove(why, "hint"); /* an update leaves expectations alone */
    return with_mismatch(judge->arena, why, &found);
}

/* A check of each call may pass one over with `select`; a check of the output must say yes. */
static const struct sf_json *run_checks(const struct judge *judge, const check_list *checks,
                                        const char *subject, const struct sf_json *value)
{
    bool is_output = checks == &judge->expected->output_checks;
    struct sf_err err;

    value = sf_redact(judge->replayer->comparer.redactor, judge->arena, value);
    SF_EACH (check, checks) {
        enum sf_expr_answer answer = sf_expr_test(*check, value, &err);

        if (answer == SF_EXPR_RAISED)
            return divergence(judge->arena, "check_failed", "on %s, %s", subject, err.message);
        if (answer == SF_EXPR_FALSE || (is_output && answer == SF_EXPR_SILENT))
            return divergence(judge->arena, "check_failed", "%s is not true of %s: %s",
                              sf_expr_source(*check), subject,
                              sf_json_preview(judge->arena, value, PREVIEW_WIDTH).ptr);
    }
    return NULL;
}

static const struct sf_json *judge_calls(const struct judge *judge)
{
    struct sf_arena *arena = judge->arena;
    const struct sf_json *why = NULL;

    for (size_t i = 0;
         judge->expected->call_checks.count && !why && i < judge->replayer->made.count; i++) {
        const struct sf_event *request = judge->replayer->made.items[i];
        struct sf_json *call = sf_json_object(arena);

        sf_json_set_cstring(arena, call, "kind", sf_call_kind(request));
        sf_json_set(arena, call, "name", sf_json_or(request->name, request->model));
        sf_json_set(arena, call, "input", request->input);
        why = run_checks(judge, &judge->expected->call_checks,
                         sf_arena_printf(arena, "call #%zu", i + 1), call);
    }
    return why;
}

static const struct sf_json *judge_expected_output(struct judge *judge)
{
    const struct expectations *expected = judge->expected;
    const struct sf_json *output = as_expected(judge->ending, expected->output, judge->arena);
    const struct sf_json *why =
        expected->output ? compare_output(judge, expected->output, output) : NULL;

    if (!why)
        why = run_checks(judge, &expected->output_checks, "the output", output);
    judge->behavior = why ? "different" : "matched";
    return why;
}

static const struct sf_json *judge_recorded_output(struct judge *judge)
{
    const struct sf_recording *recording = &judge->replayer->recording;
    const struct sf_json *recorded = recording->end ? recording->end->output : NULL;

    if (sf_recording_has_failed(recording) && !must_succeed(judge)) {
        judge->behavior = "different";
        return divergence(judge->arena, "failure_not_reproduced",
                          "the recorded run failed with %s, but the agent completed; "
                          "if that is the fix, pass --expect-success",
                          shown(judge, recording->manifest.failure.type));
    }
    if (sf_recording_has_failed(recording) || !recording->end ||
        (!sf_json_is_set(recorded) && sf_json_is_set(judge->ending->output))) {
        judge->behavior = "not_recorded";
        return NULL;
    }
    return compare_output(judge, recorded,
                          verdict_comparable_output(judge->replayer, judge->ending, judge->arena));
}

static const struct sf_json *judge_success(struct judge *judge)
{
    if (judge->expected->failure) {
        judge->behavior = "different";
        return divergence(judge->arena, "failure_not_reproduced",
                          "the run should fail with %s, but the agent completed",
                          shown(judge, judge->expected->failure));
    }
    if (expect_judges_output(judge->expected))
        return judge_expected_output(judge);

    const struct sf_json *why = judge_recorded_output(judge);
    /* A changed agent may well end otherwise; only an expectation can hold that against it. */
    return replayer_is_lenient(judge->replayer) ? NULL : why;
}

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
        sf_json_set_cstring(arena, failure, "type", shown(&judge, ending->error_type));
        sf_json_set_cstring(arena, failure, "message", shown(&judge, ending->error_message));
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
