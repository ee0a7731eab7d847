#include "steps.h"

#include "provider.h"

static struct step call_step(const struct sf_call *call, struct sf_arena *arena)
{
    const struct sf_json *input = call->request->input;
    const struct sf_json *output = call->result ? call->result->output : NULL;
    enum sf_event_status status = sf_call_has_outcome(call) ? SF_STATUS_OK : SF_STATUS_SKIPPED;
    struct sf_json *fields = sf_json_object(arena);

    if (sf_call_failure(call, arena))
        status = SF_STATUS_ERROR;
    if (call->request->type == SF_LLM_REQUEST) {
        input = request_without_noise(arena, input);
        output = response_without_noise(arena, output);
    }
    sf_json_set(arena, fields, "input", input);
    sf_json_set(arena, fields, "output", output);
    sf_json_set_cstring(arena, fields, "status", sf_event_status_names[status]);
    return (struct step){sf_call_kind(call->request), sf_event_label(call->request, arena), fields};
}

/* A step with no type stands for an event that is none. */
static struct step step_of(const struct sf_event *event, struct sf_arena *arena)
{
    struct sf_json *fields = sf_json_object(arena);

    switch (event->type) {
    case SF_TOOL_CALL:
    case SF_LLM_REQUEST:
        return call_step(event->node->state, arena);
    case SF_STATE_CHANGE:
        sf_json_set(arena, fields, "after", event->output);
        sf_json_set(arena, fields, "before", event->input);
        return (struct step){"state", sf_event_label(event, arena), fields};
    case SF_ERROR:
        sf_json_set(arena, fields, "message", event->message);
        return (struct step){"error", sf_event_label(event, arena), fields};
    case SF_RUN_END:
        sf_json_set(arena, fields, "output", event->output);
        sf_json_set(arena, fields, "run_status", event->run_status);
        return (struct step){"run", SF_STR("run"), fields};
    default:
        return (struct step){0};
    }
}

step_list steps_of(const struct sf_recording *recording, struct sf_arena *arena)
{
    step_list steps = {0};

    SF_EACH (event, &recording->events) {
        struct step step = step_of(*event, arena);

        if (step.type)
            SF_PUSH(arena, &steps, step);
    }
    return steps;
}
