#include "derived.h"

#include "policy.h"
#include "system/system.h"

const char *const provenance_names[] = {"exact", "inexact", "stub", "unavailable"};

struct unused_call {
    struct sf_call *call; /* NULL once it has answered */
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
        sf_redact(replayer->redactor, arena, sf_arguments_of(arena, request->input)));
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

static struct sf_digest content_of(struct replayer *replayer, const struct sf_event *request,
                                   struct sf_arena *scratch)
{
    struct sf_json *content = sf_json_array(scratch);

    sf_json_push(scratch, content, request->name);
    sf_json_push(scratch, content, request->provider);
    sf_json_push(scratch, content, request->model);
    sf_json_push(scratch, content, sf_redact(replayer->redactor, scratch, request->input));
    return sf_json_digest(content, SF_JSON_BY_VALUE);
}

void derived_begin(struct replayer *replayer)
{
    struct sf_arena scratch = {0};
    struct sf_timeline timeline = {0};

    SF_EACH (call, &replayer->recording.calls) {
        struct sf_digest content = content_of(replayer, (*call)->request, &scratch);
        struct queue *queue = SF_MAP_ENSURE(&replayer->derived.unused, &replayer->arena,
                                            sf_digest_key(&content), struct queue);
        const struct sf_json *place =
            (*call)->outer ? NULL
                           : place_of(replayer, &timeline, (*call)->request, &replayer->arena);

        if (sf_call_has_outcome(*call))
            enqueue(queue, (struct unused_call){*call, place}, &replayer->arena);
        sf_arena_reset(&scratch);
    }
    sf_arena_release(&timeline.arena);
    sf_arena_release(&scratch);
}

static struct sf_call *take_recorded(struct replayer *replayer, const struct sf_event *live,
                                     const struct sf_json *place, struct sf_arena *scratch)
{
    struct sf_digest content = content_of(replayer, live, scratch);
    struct queue *queue = sf_map_get(&replayer->derived.unused, sf_digest_key(&content));

    if (!queue)
        return NULL;
    while (queue->next < queue->calls.count && !queue->calls.items[queue->next].call)
        queue->next++;
    for (size_t i = queue->next; i < queue->calls.count; i++) {
        struct unused_call *unused = &queue->calls.items[i];
        struct sf_call *call = unused->call;

        if (!call || (unused->place && sf_effects_separate(&replayer->derived.matcher.effects,
                                                           sf_json_text(live->name), unused->place,
                                                           place, queue->has_varied)))
            continue;
        unused->call = NULL;
        return call;
    }
    return NULL;
}

/* The call as it is remembered once it has been answered. */
static const struct sf_event *keep(struct replayer *replayer, const struct sf_event *live,
                                   struct sf_arena *scratch)
{
    struct sf_event kept = *live;

    kept.input = sf_redact(replayer->redactor, scratch, live->input);
    return sf_event_copy(&kept, &replayer->arena);
}

static enum provenance provenance_of(const struct sf_json *result)
{
    if (sf_match_is_miss(result))
        return UNAVAILABLE;
    if (sf_str_is(sf_json_get_text(result, "source"), "stub"))
        return STUB;
    return sf_json_is_true(sf_json_get(result, "exact")) ? EXACT : INEXACT;
}

static struct sf_answer ask_system(struct replayer *replayer, const struct sf_event *request,
                                   const struct sf_json *place, struct sf_arena *scratch)
{
    struct derived *derived = &replayer->derived;
    struct sf_str tool = sf_json_text(request->name);
    struct sf_err err;
    const struct sf_json *result = sf_matcher_answer_at(
        &derived->matcher, place, scratch, tool, sf_arguments_of(scratch, request->input), &err);

    if (!result)
        return replayer_diverge(replayer, divergence(scratch, err.code, "%s", err.message));

    enum provenance provenance = provenance_of(result);
    derived->counts[provenance]++;
    if (provenance == UNAVAILABLE && derived->raises)
        return replayer_diverge(
            replayer, divergence(scratch, "tool_call_unavailable",
                                 "tool call to '%s' has no replayable match \u2014 %s",
                                 sf_show(tool).text, sf_json_get_text(result, "reason").ptr));
    SF_PUSH(&replayer->arena, &replayer->reached,
            (struct reached_call){request, provenance_names[provenance]});
    if (sf_json_get(result, "error"))
        return (struct sf_answer){.action = SF_RAISE, .body = sf_json_get(result, "error")};
    return (struct sf_answer){
        .action = SF_RETURN,
        .body = sf_json_get(result, provenance == UNAVAILABLE ? "payload" : "response")};
}

static struct sf_answer ask_model(struct replayer *replayer, const struct sf_event *request,
                                  struct sf_arena *scratch)
{
    if (!policy_frees_input(replayer, request, scratch))
        return replayer_diverge(
            replayer,
            divergence(scratch, "model_call_unavailable",
                       "call #%zu: the recording has no unused request like this one to '%s'; "
                       "--live-llm lets a real model answer",
                       replayer->reached.count + 1,
                       sf_show(sf_event_label(request, scratch)).text));
    SF_PUSH(&replayer->arena, &replayer->reached, (struct reached_call){request, "executed"});
    return (struct sf_answer){.action = SF_EXECUTE};
}

struct sf_answer derived_answer(struct replayer *replayer, const struct sf_event *live,
                                struct sf_arena *scratch)
{
    const struct sf_json *place = place_of(replayer, &replayer->derived.timeline, live, scratch);
    struct sf_call *recorded = take_recorded(replayer, live, place, scratch);
    const struct sf_json *why =
        policy_hold_back(replayer, recorded ? recorded->request : live, live, scratch);

    if (why)
        return replayer_diverge(replayer, why);
    if (!recorded && live->type == SF_TOOL_CALL)
        return ask_system(replayer, keep(replayer, live, scratch), place, scratch);
    if (!recorded)
        return ask_model(replayer, keep(replayer, live, scratch), scratch);
    replayer->derived.counts[EXACT] += live->type == SF_TOOL_CALL;
    return replayer_substitute(replayer, recorded, scratch);
}

void derived_release(struct derived *derived)
{
    sf_matcher_release(&derived->matcher);
    sf_arena_release(&derived->timeline.arena);
}
