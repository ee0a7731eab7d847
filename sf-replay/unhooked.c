#include "unhooked.h"

#include "policy.h"
#include "trace/conversation.h"
#include "trace/proxied.h"

struct recorded_hook {
    size_t announced_on; /* a line of the recording; 0 for a hook that is known only by its calls */
};

static void note_hooks(struct replayer *replayer)
{
    struct sf_arena *arena = &replayer->arena;

    SF_EACH (event, &replayer->recording.events) {
        const struct sf_json *names = sf_announced_hooks(*event);

        if ((*event)->type == SF_TOOL_CALL)
            SF_MAP_ENSURE(&replayer->hooked_tools, arena, sf_json_text((*event)->name),
                          struct recorded_hook);
        SF_EACH_ITEM (name, names) {
            struct recorded_hook *hook = SF_MAP_ENSURE(&replayer->hooked_tools, arena,
                                                       sf_json_text(name), struct recorded_hook);

            if (!hook->announced_on)
                hook->announced_on = (*event)->line;
        }
    }
}

/* A hook that had announced itself by this point of the recording must have done so again. */
static bool is_guarded(const struct replayer *replayer, const struct sf_call *call,
                       struct sf_str tool, bool has_begun)
{
    const struct recorded_hook *hook = sf_map_get(&replayer->hooked_tools, tool);

    if (policy_allows_tool(replayer, tool) || sf_map_find(replayer->hooks, tool))
        return true;
    return hook && !(has_begun && hook->announced_on && hook->announced_on < call->request->line);
}

static void collect(const struct replayer *replayer, const struct sf_call *call,
                    const struct sf_json *reply, bool has_begun, struct sf_map *names,
                    struct sf_arena *arena)
{
    sf_requested_call_list requested = sf_response_calls(arena, reply);

    SF_EACH (tool, &requested)
        if (sf_proxied_endpoint(call->request).ptr &&
            !is_guarded(replayer, call, tool->name, has_begun))
            sf_map_add(names, arena, sf_str_of(sf_show(tool->name).text));
}

static const char *listed(const struct sf_map *names, struct sf_arena *arena)
{
    return sf_json_join(arena, sf_json_sorted_keys(arena, names), ", ");
}

int unhooked_check_recording(struct replayer *replayer, struct sf_err *err)
{
    struct sf_arena *arena = &replayer->arena;
    struct sf_map names = {0};

    if (!replayer->hooks)
        return 0;
    note_hooks(replayer);
    /* An update may be for the hooks that were just added, so each reply is judged as it is served.
     */
    if (replayer->updates)
        return 0;
    SF_EACH (call, &replayer->recording.calls)
        if ((*call)->result && call_is_required(*call))
            collect(replayer, *call, (*call)->result->output, false, &names, arena);
    if (!names.count)
        return 0;
    return sf_fail(err, "unhooked_tools",
                   "the recorded replies ask for tools that no hook recorded, and a replay would "
                   "run them for real: %s. " SF_HOOK_ADVICE,
                   listed(&names, arena));
}

const struct sf_json *unhooked_check_reply(struct replayer *replayer, const struct sf_call *call,
                                           const struct sf_json *reply, struct sf_arena *arena)
{
    struct sf_map names = {0};

    if (replayer->hooks)
        collect(replayer, call, reply, true, &names, arena);
    if (!names.count)
        return NULL;
    return divergence(arena, "unhooked_tools",
                      "call #%zu: the reply asks for tools that have no hook in this agent, and "
                      "would run for real: %s. " SF_HOOK_ADVICE,
                      replayer_call_number(replayer), listed(&names, arena));
}
