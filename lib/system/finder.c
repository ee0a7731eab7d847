#include "system/finder.h"

#include "system/system.h"
#include "trace/proxied.h"
#include "trace/sanitize.h"

static int emit(struct sf_use_finder *finder, const struct sf_tool_use *use, struct sf_err *err)
{
    int rc = finder->emit(finder->context, use, &finder->scratch, err);

    sf_arena_reset(&finder->scratch);
    return rc;
}

static int emit_call(void *context, const struct sf_call *call, struct sf_err *err)
{
    struct sf_use_finder *finder = context;
    struct sf_tool_use use = {
        .name = sf_json_text(call->request->name),
        .arguments = sf_arguments_of(&finder->scratch, call->request->input),
        .response = call->result ? call->result->output : NULL,
        .error = sf_call_failure(call, &finder->scratch),
        .time = call->request->timestamp,
        .role = call->request->role,
        .has_outcome = sf_call_has_outcome(call),
    };

    return emit(finder, &use, err);
}

void sf_use_finder_prepare(const void *unused, struct sf_event *event, struct sf_arena *arena)
{
    (void)unused;
    sf_event_prepare_redaction(event, SF_REDACT_FULL, arena);
}

void sf_use_finder_redact(struct sf_use_finder *finder, struct sf_event *event,
                          struct sf_arena *scratch)
{
    sf_event_redact(event, &finder->redactor, scratch);
    if (!event->has_own_time)
        event->timestamp = NULL;
}

int sf_use_finder_add(struct sf_use_finder *finder, const struct sf_event *event,
                      struct sf_arena *scratch, struct sf_err *err)
{
    finder->is_proxied |= sf_proxied_endpoint(event).ptr != NULL;
    if (event->type == SF_TOOL_CALL)
        sf_map_add(&finder->tools_with_events, &finder->dialogue.arena, sf_json_text(event->name));
    if (finder->is_proxied || !finder->tools_with_events.count)
        sf_dialogue_add(&finder->dialogue, event, &finder->redactor, scratch);
    if (event->type == SF_LLM_REQUEST)
        return 0;
    finder->calls.emit = emit_call;
    finder->calls.context = finder;
    return sf_call_queue_add(&finder->calls, event, err);
}

int sf_use_finder_finish(struct sf_use_finder *finder, struct sf_err *err)
{
    if (finder->tools_with_events.count)
        return sf_call_queue_drain(&finder->calls, err);
    SF_EACH (use, &finder->dialogue.uses)
        if ((*use)->has_outcome && emit(finder, *use, err) < 0)
            return -1;
    return 0;
}

sf_str_list sf_use_finder_left_out(const struct sf_use_finder *finder, struct sf_arena *arena)
{
    sf_str_list names = {0};

    if (!finder->is_proxied || !finder->tools_with_events.count)
        return names;
    SF_EACH (use, &finder->dialogue.uses)
        if ((*use)->has_outcome && !sf_map_find(&finder->tools_with_events, (*use)->name))
            SF_PUSH(arena, &names, (*use)->name);
    return names;
}

void sf_use_finder_release(struct sf_use_finder *finder)
{
    sf_call_queue_release(&finder->calls);
    sf_redactor_release(&finder->redactor);
    sf_arena_release(&finder->dialogue.arena);
    sf_arena_release(&finder->scratch);
}
