#include "verdict.h"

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
        sf_redact_text(judge->replayer->redactor, judge->arena, sf_json_text(text));

    return sf_arena_printf(judge->arena, "%s", sf_show(clean).text);
}

static bool recording_failed(const struct sf_recording *recording)
{
    return recording->end ? sf_event_run_status(recording->end) == SF_FAILED
                          : recording->manifest.status == SF_FAILED;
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

    return recording_failed(recording) && (sf_json_equal(type, recording->manifest.failure.type) ||
                                           sf_json_equal(type, last_error_type(recording)));
}

static const struct sf_json *judge_failure(struct judge *judge)
{
    const struct sf_recording *recording = &judge->replayer->recording;
    const char *type = shown(judge, judge->ending->error_type);
    const char *message = shown(judge, judge->ending->error_message);

    if (repeats_recorded_failure(judge)) {
        judge->behavior = "failure_type_matched";
        if (!judge->expected->success)
            return NULL;
        return divergence(judge->arena, "agent_failed",
                          "the agent failed as it did in the recording: %s: %s", type, message);
    }
    judge->behavior = "different";
    if (!recording_failed(recording))
        return divergence(judge->arena, "agent_failed",
                          "the agent failed, though the recorded run did not: %s: %s", type,
                          message);
    return divergence(judge->arena, "agent_failed",
                      "the recorded run failed with %s, but the agent failed with %s: %s",
                      shown(judge, recording->manifest.failure.type), type, message);
}

/* What a command printed, in the form that the expectation has: JSON, or text without its last
 * newline. */
static const struct sf_json *as_expected(const struct judge *judge, const struct sf_json *expected)
{
    struct sf_str printed = sf_json_text(judge->ending->output);
    const struct sf_json *parsed = sf_json_parse(judge->arena, printed, NULL);

    if (!judge->ending->is_stdout || sf_str_ends(sf_json_text(expected), "\n"))
        return judge->ending->output;
    if (parsed && (expected->type != SF_JSON_STRING || parsed->type == SF_JSON_STRING))
        return parsed;
    printed.len -= sf_str_ends(printed, "\n");
    return sf_json_string(judge->arena, printed);
}

static const struct sf_json *compare_output(struct judge *judge, const struct sf_json *wanted,
                                            const struct sf_json *output)
{
    struct sf_redactor *redactor = judge->replayer->redactor;

    judge->behavior = "matched";
    if (values_agree(redactor, judge->arena, wanted, output))
        return NULL;
    judge->behavior = "different";

    struct mismatch found = find_mismatch(redactor, judge->arena, wanted, output);
    struct sf_json *why = divergence(
        judge->arena, "output_mismatch", "behavior mismatch at '%s': expected %s, got %s",
        sf_show(found.plain_path).text, found.expected.ptr, found.actual.ptr);
    return with_mismatch(judge->arena, why, &found);
}

static const struct sf_json *judge_success(struct judge *judge)
{
    const struct sf_recording *recording = &judge->replayer->recording;
    const struct sf_json *recorded = recording->end ? recording->end->output : NULL;
    const struct sf_json *output = judge->ending->output;

    if (judge->expected->output)
        return compare_output(judge, judge->expected->output,
                              as_expected(judge, judge->expected->output));
    if (recording_failed(recording) && !judge->expected->success) {
        judge->behavior = "different";
        return divergence(judge->arena, "failure_not_reproduced",
                          "the recorded run failed with %s, but the agent completed; "
                          "if that is the fix, pass --expect-success",
                          shown(judge, recording->manifest.failure.type));
    }
    if (recording_failed(recording) || !recording->end ||
        (!sf_json_is_set(recorded) && sf_json_is_set(output))) {
        judge->behavior = "not_recorded";
        return NULL;
    }
    return compare_output(judge, recorded,
                          judge->ending->is_stdout && !sf_json_is(recorded, SF_JSON_STRING)
                              ? as_expected(judge, recorded)
                              : output);
}

static const struct sf_json *judge_trajectory(const struct judge *judge)
{
    const struct sf_json *rules = judge->expected->trajectory;
    const char *broken =
        rules ? replayer_check_trajectory(judge->replayer, rules, judge->arena) : NULL;

    return broken
               ? divergence(judge->arena, "trajectory_mismatch", "trajectory mismatch: %s", broken)
               : NULL;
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
    if (ending->has_failed && !repeats_recorded_failure(judge))
        return judge_failure(judge);
    if ((why = replayer_leftovers(judge->replayer, judge->arena)) ||
        (why = judge_trajectory(judge)))
        return why;
    if (ending->has_failed)
        return judge_failure(judge);
    if (ending->has_ended) {
        why = judge_success(judge);
        /* A changed agent may well end otherwise; only an expectation can hold that against it. */
        return judge->replayer->mode == SF_DERIVED && !judge->expected->output ? NULL : why;
    }
    /* Calls alone may be piped in, but a run that began must end. */
    if (judge->expected->output || (ending->has_begun && judge->replayer->recording.end))
        return divergence(judge->arena, "no_run_end",
                          "the events ended without a run_end, so the final output is missing");
    return NULL;
}

static const char *name_verdict(const struct judge *judge)
{
    if (strcmp(judge->behavior, "failure_type_matched") == 0)
        return "reproduced_failure";
    return strcmp(judge->behavior, "matched") == 0 && judge->replayer->mode != SF_DERIVED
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
    sf_json_set_count(arena, counts, "left_over", sf_json_count(replayer_pending(replayer, arena)));
    return counts;
}

const struct sf_json *verdict_of(struct replayer *replayer, const struct sf_ending *ending,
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
    for (int i = 0; replayer->mode == SF_DERIVED && i < PROVENANCE_COUNT; i++)
        sf_json_set_count(arena, verdict, provenance_names[i], replayer->derived.counts[i]);
    sf_json_set_cstring(arena, verdict, "behavior", judge.behavior);
    sf_json_set(arena, verdict, "failure", failure);
    return verdict;
}
