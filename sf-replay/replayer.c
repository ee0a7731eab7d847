#include "replayer.h"

#include "policy.h"
#include "session/trajectory.h"
#include "trace/sanitize.h"

/* A recorded call's `state` points at one of these once it, or a call around it, was reached. */
static char answered;
static char executed;

static struct sf_shown label_of(const struct sf_event *request, struct sf_arena *arena)
{
    return sf_show(sf_event_label(request, arena));
}

struct sf_answer replayer_diverge(struct replayer *replayer, const struct sf_json *why)
{
    if (!replayer->divergence)
        replayer->divergence = sf_json_copy(&replayer->arena, why);
    return (struct sf_answer){.action = SF_DIVERGED, .body = replayer->divergence};
}

int replayer_begin(struct replayer *replayer, struct sf_err *err)
{
    const struct sf_issues *issues = &replayer->recording.issues;

    if (policy_check_options(replayer, err) < 0)
        return -1;
    SF_EACH (event, &replayer->recording.events)
        if (sf_str_contains(sf_json_text((*event)->message), SF_REDACTED))
            SF_PUSH(&replayer->arena, &replayer->redacted_messages, (*event)->message);
    if (replayer->mode == SF_DERIVED)
        derived_begin(replayer);
    if (issues->list.count) {
        const struct sf_issue *first = &issues->list.items[0];
        const char *code = first->event_id ? "invalid_fingerprint" : first->code;

        replayer_diverge(
            replayer, divergence(&replayer->arena, code,
                                 "%s%s The bundle was changed; see sf validate --verify-integrity",
                                 first->message, first->event_id ? "." : ""));
    }
    return 0;
}

static bool is_hidden(const struct sf_call *call)
{
    return call->outer && call->outer->state == &answered;
}

static bool is_due(const struct sf_call *call)
{
    return !call->state && (!call->outer || call->outer->state == &executed);
}

static struct sf_call *next_recorded(struct replayer *replayer)
{
    for (; replayer->cursor < replayer->recording.calls.count; replayer->cursor++) {
        struct sf_call *call = replayer->recording.calls.items[replayer->cursor];

        if (is_hidden(call))
            call->state = &answered;
        else if (!call->state)
            return call;
    }
    return NULL;
}

static struct sf_json *describe_call(const struct sf_event *request, struct sf_arena *arena)
{
    struct sf_json *call = sf_json_object(arena);

    sf_json_set_cstring(arena, call, "kind", sf_call_kind(request));
    sf_json_set_cstring(arena, call, "label", label_of(request, arena).text);
    return call;
}

struct sf_json *replayer_pending(const struct replayer *replayer, struct sf_arena *arena)
{
    struct sf_json *pending = sf_json_array(arena);

    for (size_t i = replayer->cursor; i < replayer->recording.calls.count; i++) {
        const struct sf_call *call = replayer->recording.calls.items[i];

        if (is_due(call))
            sf_json_push(arena, pending, describe_call(call->request, arena));
    }
    return pending;
}

const struct sf_json *replayer_leftovers(const struct replayer *replayer, struct sf_arena *arena)
{
    const struct sf_json *pending = replayer_pending(replayer, arena);
    const struct sf_json *next = sf_json_at(pending, 0);

    if (!next || replayer->mode == SF_DERIVED)
        return NULL;
    return divergence(
        arena, "calls_left_over",
        "replay ended before consuming %zu recorded dependency call(s); the next is %s '%s'",
        sf_json_count(pending), sf_json_get_text(next, "kind").ptr,
        sf_json_get_text(next, "label").ptr);
}

struct sf_json *replayer_reached(const struct replayer *replayer, struct sf_arena *arena)
{
    struct sf_json *calls = sf_json_array(arena);

    SF_EACH (reached, &replayer->reached) {
        struct sf_json *call = describe_call(reached->request, arena);

        sf_json_set_cstring(arena, call, "action", reached->action);
        sf_json_set(arena, call, "input", reached->request->input);
        sf_json_push(arena, calls, call);
    }
    return calls;
}

/* Why `live` is not a call of the same thing as `recorded`, or NULL. */
static const struct sf_json *check_identity(struct replayer *replayer,
                                            const struct sf_event *recorded,
                                            const struct sf_event *live, struct sf_arena *arena)
{
    size_t number = replayer->reached.count + 1;

    if (recorded->type != live->type)
        return divergence(arena, "kind_mismatch",
                          "call #%zu: expected %s '%s' but the agent called %s '%s'", number,
                          sf_call_kind(recorded), label_of(recorded, arena).text,
                          sf_call_kind(live), label_of(live, arena).text);
    if (!values_agree(replayer->redactor, arena, recorded->name, live->name))
        return divergence(arena, "tool_mismatch",
                          "call #%zu: expected tool '%s' but the agent called '%s'", number,
                          label_of(recorded, arena).text, label_of(live, arena).text);
    if (!values_agree(replayer->redactor, arena, recorded->model, live->model))
        return divergence(arena, "model_mismatch",
                          "call #%zu: expected model '%s' but the agent used '%s'", number,
                          sf_show(sf_json_text(recorded->model)).text,
                          sf_show(sf_json_text(live->model)).text);
    if (!values_agree(replayer->redactor, arena, recorded->provider, live->provider))
        return divergence(
            arena, "provider_mismatch", "call #%zu: expected provider '%s' but the agent used '%s'",
            number, sf_show(sf_str_or(sf_json_text(recorded->provider), SF_STR("(none)"))).text,
            sf_show(sf_str_or(sf_json_text(live->provider), SF_STR("(none)"))).text);
    return NULL;
}

static const struct sf_json *check_input(struct replayer *replayer, const struct sf_event *recorded,
                                         const struct sf_event *live, struct sf_arena *arena)
{
    int digits = replayer->is_verbose ? SF_DIGEST_LEN : 12;

    if (values_agree(replayer->redactor, arena, recorded->input, live->input) ||
        policy_frees_input(replayer, recorded, arena))
        return NULL;

    struct mismatch found = find_mismatch(replayer->redactor, arena, recorded->input, live->input);
    struct sf_json *why = divergence(
        arena, "input_mismatch",
        "call #%zu: %s '%s' input diverged from the recording at %s: expected %s, got %s "
        "(fingerprints %.*s and %.*s)",
        replayer->reached.count + 1, sf_call_kind(live), label_of(live, arena).text,
        sf_show(found.path).text, found.expected.ptr, found.actual.ptr, digits,
        found.expected_fingerprint.hex, digits, found.actual_fingerprint.hex);
    return with_mismatch(arena, why, &found);
}

/* A client may keep there what it needs to raise the failure again. */
static const struct sf_json *with_details(const struct sf_json *failure,
                                          const struct sf_event *error, struct sf_arena *arena)
{
    struct sf_json *whole = sf_json_edit(arena, failure);

    if (error && sf_json_is_set(error->output))
        sf_json_set(arena, whole, "details", error->output);
    return whole;
}

struct sf_answer replayer_substitute(struct replayer *replayer, struct sf_call *recorded,
                                     struct sf_arena *arena)
{
    if (!sf_call_has_outcome(recorded))
        return replayer_diverge(
            replayer, divergence(arena, "no_outcome",
                                 "call #%zu: %s '%s' has no recorded result to answer with",
                                 replayer->reached.count + 1, sf_call_kind(recorded->request),
                                 label_of(recorded->request, arena).text));

    const struct sf_json *failure = sf_call_failure(recorded, arena);
    const struct sf_json *body =
        failure ? with_details(failure, recorded->error, arena) : recorded->result->output;

    /* A bundle redacted less fully may hand the agent a secret, which messages must not show. */
    sf_redact(replayer->redactor, arena, body);
    recorded->state = &answered;
    SF_PUSH(&replayer->arena, &replayer->reached,
            (struct reached_call){recorded->request, "substituted"});
    return (struct sf_answer){failure ? SF_RAISE : SF_RETURN, body, recorded};
}

/*
 * Calls that were in flight together had no order of their own. So look among those that began
 * before any earlier one that is still due had ended, for one that `live` is.
 */
static struct sf_call *find_concurrent(struct replayer *replayer, const struct sf_event *live,
                                       struct sf_arena *arena)
{
    size_t first_end = SIZE_MAX;

    for (size_t i = replayer->cursor; i < replayer->recording.calls.count; i++) {
        struct sf_call *call = replayer->recording.calls.items[i];
        const struct sf_event *end = call->result ? call->result : call->error;

        if (call->request->line >= first_end)
            break;
        if (!is_due(call))
            continue;
        if (i > replayer->cursor && !check_identity(replayer, call->request, live, arena) &&
            values_agree(replayer->redactor, arena, call->request->input, live->input))
            return call;
        first_end = SF_MIN(first_end, end ? end->line : 0);
    }
    return NULL;
}

static struct sf_answer answer_call(void *context, const struct sf_event *live,
                                    struct sf_arena *scratch)
{
    struct replayer *replayer = context;
    struct sf_call *recorded = next_recorded(replayer);
    const struct sf_json *why =
        replayer->divergence ? replayer->divergence : policy_refuse_all(replayer, live, scratch);

    if (why)
        return replayer_diverge(replayer, why);
    if (replayer->mode == SF_DERIVED)
        return derived_answer(replayer, live, scratch);
    if (!recorded)
        return replayer_diverge(replayer,
                                divergence(scratch, "calls_exhausted",
                                           "unexpected %s call '%s': all %zu recorded dependency "
                                           "call(s) were already consumed",
                                           sf_call_kind(live), label_of(live, scratch).text,
                                           replayer->reached.count));
    why = check_identity(replayer, recorded->request, live, scratch);
    if (!why)
        why = check_input(replayer, recorded->request, live, scratch);
    if (why)
        recorded = find_concurrent(replayer, live, scratch);
    if (!recorded)
        return replayer_diverge(replayer, why);

    struct sf_answer answer = policy_decide(replayer, recorded->request, live, scratch);
    if (answer.action == SF_DIVERGED)
        return replayer_diverge(replayer, answer.body);
    if (answer.action == SF_RETURN)
        return replayer_substitute(replayer, recorded, scratch);
    recorded->state = &executed;
    SF_PUSH(&replayer->arena, &replayer->reached,
            (struct reached_call){recorded->request, "executed"});
    return answer;
}

static void learn_secrets(void *context, const struct sf_event *event, struct sf_arena *scratch)
{
    struct replayer *replayer = context;
    struct sf_event copy = *event;

    if (event->type == SF_RUN_END && replayer->recording.end)
        learn_hidden_secrets(replayer->redactor, replayer->recording.end->output, event->output);
    for (size_t i = 0; event->type == SF_ERROR && i < replayer->redacted_messages.count; i++)
        learn_hidden_secrets(replayer->redactor, replayer->redacted_messages.items[i],
                             event->message);
    sf_event_redact(&copy, replayer->redactor, scratch);
}

const char *replayer_check_trajectory(struct replayer *replayer, const struct sf_json *rules,
                                      struct sf_arena *arena)
{
    sf_request_list calls = {0};

    SF_EACH (reached, &replayer->reached)
        SF_PUSH(arena, &calls, reached->request);
    return sf_trajectory_check(rules, &calls, replayer->redactor, arena);
}

static void add_trajectory_status(struct replayer *replayer, const struct sf_json *rules,
                                  struct sf_json *status, struct sf_arena *scratch)
{
    struct sf_err err;

    if (sf_trajectory_check_form(scratch, rules, &err) < 0)
        sf_json_set_cstring(scratch, status, "trajectory_error", err.message);
    else
        sf_json_set_cstring(scratch, status, "trajectory_failure",
                            replayer_check_trajectory(replayer, rules, scratch));
}

/* The first value that the recording gives to each key that starts with `prefix`. */
static const struct sf_json *recorded_state(const struct replayer *replayer, struct sf_str prefix,
                                            struct sf_arena *arena)
{
    struct sf_json *state = sf_json_object(arena);

    SF_EACH (event, &replayer->recording.events) {
        struct sf_str key = sf_json_text((*event)->key);

        if ((*event)->type == SF_STATE_CHANGE && !sf_json_find(state, key) &&
            sf_str_find(key, prefix, 0) == 0)
            sf_json_add(arena, state, key, (*event)->output);
    }
    return state;
}

static struct sf_json *give_status(void *context, const struct sf_json *request,
                                   struct sf_arena *scratch)
{
    struct replayer *replayer = context;
    struct sf_json *status = sf_json_object(scratch);

    if (sf_json_get(request, "trajectory"))
        add_trajectory_status(replayer, sf_json_get(request, "trajectory"), status, scratch);
    if (sf_json_is_true(sf_json_get(request, "calls")))
        sf_json_set(scratch, status, "calls", replayer_reached(replayer, scratch));
    if (sf_json_get(request, "state"))
        sf_json_set(scratch, status, "state",
                    recorded_state(replayer, sf_json_get_text(request, "state"), scratch));
    sf_json_set(scratch, status, "pending", replayer_pending(replayer, scratch));
    sf_json_set(scratch, status, "divergence", replayer->divergence);
    sf_json_set(scratch, status, "leftovers", replayer_leftovers(replayer, scratch));
    return status;
}

struct sf_oracle replayer_oracle(struct replayer *replayer)
{
    return (struct sf_oracle){replayer, answer_call, learn_secrets, give_status};
}

void replayer_release(struct replayer *replayer)
{
    derived_release(&replayer->derived);
    sf_recording_release(&replayer->recording);

    sf_arena_release(&replayer->arena);
}
