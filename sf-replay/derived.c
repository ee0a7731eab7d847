#include "derived.h"

#include "miss.h"
#include "policy.h"
#include "system/system.h"

const char *const provenance_names[] = {"exact", "inexact", "stub", "unavailable"};

struct unused_call {
    struct sf_call *call;
    const struct sf_json *place;
};

/* Identical calls are answered first in, first out, as far as they fit what the run has done. */
struct queue {
    SF_VEC(struct unused_call) calls;
    size_t next;
    uint64_t first_outcome;
    bool has_varied;
};

static const struct sf_json *place_of(struct replayer *replayer, struct sf_timeline *timeline,
                                      const struct sf_event *request, struct sf_arena *arena)
{
    if (request->type != SF_TOOL_CALL)
        return NULL;
    return sf_timeline_add(
        timeline, arena, sf_json_text(request->name),
        sf_redact(replayer->comparer.redactor, arena, sf_arguments_of(arena, request->input)));
}

static void enqueue(struct queue *queue, struct unused_call unused, struct sf_arena *arena)
{
    const struct sf_event *result = unused.call->result;
    uint64_t outcome = result && result->output ? sf_json_hash(result->output) : 0;

    if (!queue->calls.count)
        queue->first_outcome = outcome;
    queue->has_varied |= outcome != queue->first_outcome;
    SF_PUSH(arena, &queue->calls, unused);
}

static struct sf_digest digest_of(struct replayer *replayer, const struct sf_event *request,
                                  bool under_rules, struct sf_arena *scratch)
{
    return sf_json_digest(content_of(&replayer->comparer, request, under_rules, scratch),
                          SF_JSON_BY_VALUE);
}

void derived_begin(struct replayer *replayer)
{
    struct sf_arena *arena = &replayer->arena;
    struct sf_arena scratch = {0};
    struct sf_timeline timeline = {0};

    SF_EACH (call, &replayer->recording.calls) {
        const struct sf_json *place =
            (*call)->outer ? NULL : place_of(replayer, &timeline, (*call)->request, arena);

        for (int under_rules = 0; under_rules < 2 && sf_call_has_outcome(*call); under_rules++) {
            struct sf_digest content = digest_of(replayer, (*call)->request, under_rules, &scratch);

            enqueue(SF_MAP_ENSURE(&replayer->derived.unused[under_rules], arena,
                                  sf_digest_key(&content), struct queue),
                    (struct unused_call){*call, place}, arena);
        }
        sf_arena_reset(&scratch);
    }
    sf_arena_release(&timeline.arena);
    sf_arena_release(&scratch);
}

const struct sf_json *derived_note(struct replayer *replayer, const struct sf_event *live,
                                   struct sf_arena *scratch)
{
    return place_of(replayer, &replayer->derived.timeline, live, scratch);
}

/* An update keeps a nested call with the one around it, so it cannot be used a second time. */
static bool is_usable(const struct replayer *replayer, const struct sf_call *call)
{
    return entry_of(call)->fate == WAITING &&
           !(replayer->updates && call->outer && entry_of(call->outer)->fate == ANSWERED);
}

static struct sf_call *find_unused(struct replayer *replayer, const struct sf_event *live,
                                   const struct sf_json *place, bool under_rules,
                                   struct sf_arena *scratch)
{
    struct sf_digest content = digest_of(replayer, live, under_rules, scratch);
    struct queue *queue =
        sf_map_get(&replayer->derived.unused[under_rules], sf_digest_key(&content));

    for (size_t i = queue ? queue->next : 0; queue && i < queue->calls.count; i++) {
        const struct unused_call *unused = &queue->calls.items[i];

        if (!is_usable(replayer, unused->call))
            queue->next += i == queue->next;
        else if (!unused->place ||
                 !sf_effects_separate(&replayer->derived.matcher.effects, sf_json_text(live->name),
                                      unused->place, place, queue->has_varied))
            return unused->call;
    }
    return NULL;
}

static struct sf_call *find_recorded(struct replayer *replayer, const struct sf_event *live,
                                     const struct sf_json *place, struct sf_arena *scratch)
{
    struct sf_call *call = find_unused(replayer, live, place, false, scratch);

    /* A strict replay tells 5 from 5.0, so an update must store the one that the agent sends. */
    if (call && (!replayer->updates || values_agree(replayer->comparer.redactor, scratch,
                                                    call->request->input, live->input)))
        return call;
    call = find_unused(replayer, live, place, true, scratch);
    if (!call || !agree_under_rules(&replayer->comparer, scratch, inputs_of(call->request, live)))
        return NULL;
    count_rule_match(&replayer->comparer, scratch, inputs_of(call->request, live));
    return call;
}

static struct sf_answer execute(struct replayer *replayer, const struct sf_event *live,
                                struct sf_arena *scratch)
{
    replayer_reach(replayer, live, NULL, "executed", scratch);
    return (struct sf_answer){.action = SF_EXECUTE};
}

static enum provenance provenance_of(const struct sf_json *result)
{
    if (sf_match_is_miss(result))
        return UNAVAILABLE;
    if (sf_str_is(sf_json_get_text(result, "source"), "stub"))
        return STUB;
    return sf_json_is_true(sf_json_get(result, "exact")) ? EXACT : INEXACT;
}

static struct sf_answer lack_tool(struct replayer *replayer, const struct sf_event *live,
                                  const struct sf_json *result, struct sf_arena *scratch)
{
    struct sf_shown tool = label_of(live, scratch);
    const char *reason = sf_json_get_text(result, "reason").ptr;
    bool has_reason = replayer->mode == SF_DERIVED || replayer->derived.matcher.system;
    struct sf_json *why = divergence(
        scratch, "tool_call_unavailable", "tool call to '%s' has no replayable match \u2014 %s",
        tool.text, has_reason ? reason : "no unused recorded call is like it and still up to date");

    if (replayer->mode != SF_DERIVED)
        sf_json_set_cstring(scratch, why, "hint",
                            sf_arena_printf(scratch,
                                            "answer it with --stub '%s=JQ' or --system, or let it "
                                            "run with --allow-live-tool %s",
                                            tool.text, tool.text));
    return replayer_diverge(replayer, why);
}

static struct sf_answer ask_system(struct replayer *replayer, const struct sf_event *live,
                                   const struct sf_json *place, struct sf_arena *scratch)
{
    struct derived *derived = &replayer->derived;
    const struct sf_json *input = sf_redact(replayer->comparer.redactor, scratch, live->input);
    struct sf_err err;
    const struct sf_json *result =
        sf_matcher_answer_at(&derived->matcher, place, scratch, sf_json_text(live->name),
                             sf_arguments_of(scratch, input), &err);

    if (!result)
        return replayer_diverge(replayer, divergence(scratch, err.code, "%s", err.message));

    enum provenance provenance = provenance_of(result);
    if (provenance == UNAVAILABLE && policy_allows_new_call(replayer, live, scratch))
        return execute(replayer, live, scratch);
    derived->counts[provenance]++;
    if (provenance == UNAVAILABLE && (derived->raises || replayer->mode != SF_DERIVED))
        return lack_tool(replayer, live, result, scratch);
    replayer_reach(replayer, live, NULL, provenance_names[provenance], scratch);
    if (sf_json_get(result, "error"))
        return (struct sf_answer){.action = SF_RAISE, .body = sf_json_get(result, "error")};
    return (struct sf_answer){
        .action = SF_RETURN,
        .body = sf_json_get(result, provenance == UNAVAILABLE ? "payload" : "response")};
}

static struct sf_answer keep_reply(struct replayer *replayer, const struct sf_event *live,
                                   struct sf_call *recorded, struct sf_arena *scratch)
{
    const struct sf_json *why = policy_hold_back(replayer, recorded->request, live, scratch);
    struct sf_answer answer = why ? replayer_diverge(replayer, why)
                                  : replayer_substitute(replayer, live, recorded, scratch);

    if (answer.action != SF_DIVERGED)
        replayer->reached.items[replayer->reached.count - 1].has_other_prompt = true;
    return answer;
}

static struct sf_answer ask_model(struct replayer *replayer, const struct sf_event *live,
                                  struct sf_arena *scratch)
{
    if (policy_allows_new_call(replayer, live, scratch))
        return execute(replayer, live, scratch);

    struct sf_call *recorded = replayer->updates ? miss_find_reply(replayer, live, scratch) : NULL;
    if (recorded && replayer->keeps_replies)
        return keep_reply(replayer, live, recorded, scratch);

    struct sf_json *why = divergence(
        scratch, "model_call_unavailable",
        "call #%zu: the recording has no unused request like this one to '%s'; "
        "--live-llm lets a real model answer%s",
        replayer_call_number(replayer), label_of(live, scratch).text,
        recorded ? ", and --keep-replies gives it the reply that another prompt got" : "");
    if (recorded)
        sf_json_set(
            scratch, why, "differences",
            miss_differences(&replayer->comparer, scratch, inputs_of(recorded->request, live)));
    return replayer_diverge(replayer, why);
}

struct sf_answer derived_answer(struct replayer *replayer, const struct sf_event *live,
                                const struct sf_json *place, struct sf_arena *scratch)
{
    bool goes_live = replayer->live_after >= 0 && policy_allows_new_call(replayer, live, scratch);
    struct sf_call *recorded = find_recorded(replayer, live, place, scratch);
    const struct sf_json *why =
        policy_hold_back(replayer, recorded ? recorded->request : live, live, scratch);

    if (why)
        return replayer_diverge(replayer, why);
    if (goes_live)
        return execute(replayer, live, scratch);
    if (!recorded && live->type == SF_TOOL_CALL)
        return ask_system(replayer, live, place, scratch);
    if (!recorded)
        return ask_model(replayer, live, scratch);
    replayer->derived.counts[EXACT] += live->type == SF_TOOL_CALL;
    return replayer_substitute(replayer, live, recorded, scratch);
}

void derived_release(struct derived *derived)
{
    sf_matcher_release(&derived->matcher);
    sf_arena_release(&derived->timeline.arena);
}
