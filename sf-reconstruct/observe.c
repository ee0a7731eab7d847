#include "observe.h"

#include "base/unicode.h"
#include "system/system.h"
#include "tool.h"
#include "trace/conversation.h"
#include "trace/handoff.h"
#include "trace/read.h"
#include "trace/sanitize.h"

struct run_state {
    struct model *model;
    struct agent *agent; /* NULL if the run is passed over */
    struct sf_run *run;
    struct sf_redactor redactor;
    struct sf_call_queue tool_calls;
    struct sf_timeline timeline;
    struct role *own_role;   /* the one named after the agent, once something belongs to it */
    struct role *top_role;   /* the latest at the top level */
    struct role *exit_role;  /* that of run_end */
    struct sf_map handed_to; /* the stems named by handoffs since `top_role` began */
};

static struct role *find_role(struct run_state *state, struct sf_str name)
{
    struct sf_arena *arena = &state->model->arena;
    struct sf_map_entry *entry =
        sf_map_put(&state->agent->roles, arena, sf_unicode_lowercase(&state->run->arena, name));

    if (!entry->value) {
        struct role *role = entry->value = SF_NEW(arena, struct role);

        role->key = entry->key;
        role->name = sf_arena_copy(arena, name);
    }
    return entry->value;
}

static struct role *role_of(struct run_state *state, const struct sf_role *mark)
{
    if (mark)
        return mark->state;
    if (!state->own_role)
        state->own_role = find_role(state, state->agent->name);
    if (!state->top_role) {
        state->top_role = state->own_role;
        state->top_role->entries++;
    }
    return state->own_role;
}

static void note_pass(struct run_state *state, struct role *from, enum trigger trigger,
                      struct sf_str target, const struct sf_event *event, struct sf_arena *scratch)
{
    struct sf_arena *arena = &state->model->arena;
    struct sf_str key =
        sf_str_of(sf_arena_printf(scratch, "%d %.*s", (int)trigger, SF_FMT(target)));
    struct pass *pass = SF_MAP_ENSURE(&from->passes, arena, key, struct pass);

    if (pass->count++)
        return;
    pass->trigger = trigger;
    pass->target = sf_arena_copy(arena, target);
    pass->run_id =
        sf_arena_copy(arena, sf_redact_text(&state->redactor, scratch, sf_run_id(state->run)));
    pass->event_id =
        sf_arena_copy(arena, sf_redact_text(&state->redactor, scratch, sf_json_text(event->id)));
}

static void observe_role(struct run_state *state, const struct sf_event *event,
                         struct sf_arena *scratch)
{
    struct sf_role *mark = (struct sf_role *)event->role;
    struct role *role = mark->state =
        find_role(state, sf_redact_text(&state->redactor, scratch, mark->name));

    if (!mark->is_top_level) {
        note_pass(state, role_of(state, mark->above), NESTED_SPAN, role->key, event, scratch);
        return;
    }
    if (!state->top_role)
        role->entries++;
    else if (!sf_map_find(&state->handed_to, sf_role_stem(scratch, role->key)))
        note_pass(state, state->top_role, SEQUENCE, role->key, event, scratch);
    /* The same role may be announced again between its handoff and the next role. */
    if (role != state->top_role)
        state->handed_to = (struct sf_map){0};
    state->top_role = role;
}

static struct tool *give_tool(struct run_state *state, struct role *role, struct sf_str name)
{
    sf_map_add(&role->tools, &state->model->arena, name);
    return SF_MAP_ENSURE(&state->agent->tools, &state->model->arena, name, struct tool);
}

static void observe_tool_call(struct run_state *state, const struct sf_event *event,
                              struct sf_arena *scratch)
{
    struct role *role = role_of(state, event->role);
    struct tool *tool = give_tool(state, role, sf_json_text(event->name));
    struct sf_str target = sf_handoff_target(scratch, sf_json_text(event->name), event->input);

    if (!target.ptr)
        return;
    sf_map_add(&tool->handoff_targets, &state->model->arena, target);
    sf_map_add(&state->handed_to, &state->run->arena, target);
    note_pass(state, role, HANDOFF, target, event, scratch);
}

/* Only the leading prompt's text is kept, since prompts that hold a date never repeat. */
static void count_prompt(struct role *role, struct sf_arena *arena, struct sf_str prompt)
{
    struct sf_digest digest = sf_sha256_of(prompt);
    size_t *count = SF_MAP_ENSURE(&role->prompts, arena, sf_digest_key(&digest), size_t);

    if (++*count <= role->prompt_count)
        return;
    role->prompt_count = *count;
    if (!sf_str_equal(role->prompt, prompt))
        role->prompt = sf_arena_copy(arena, prompt);
}

static void observe_request(struct run_state *state, const struct sf_event *event,
                            struct sf_arena *scratch)
{
    struct role *role = role_of(state, event->role);
    struct sf_str prompt = sf_request_system_prompt(scratch, event->input);
    sf_declared_tool_list declared = sf_request_tools(scratch, event->input);

    if (prompt.len)
        count_prompt(role, &state->model->arena, prompt);
    SF_EACH (declaration, &declared)
        tool_declare(give_tool(state, role, declaration->name), &state->model->arena, declaration);
}

static int observe_answered_call(void *context, const struct sf_call *call, struct sf_err *err)
{
    struct run_state *state = context;

    (void)err;
    tool_add_call(sf_map_get(&state->agent->tools, sf_json_text(call->request->name)), state->model,
                  call, &state->timeline);
    return 0;
}

static int open_run(void *context, struct sf_run *run, struct sf_err *err)
{
    struct model *model = context;
    struct run_state *state = run->state = SF_NEW(&run->arena, struct run_state);
    struct sf_str name =
        sf_redact_text(&state->redactor, &run->arena, sf_json_text(run->manifest.agent_name));
    struct agent *agent = SF_MAP_ENSURE(&model->agents, &model->arena, name, struct agent);

    (void)err;
    if (!agent->runs++)
        agent->name = sf_arena_copy(&model->arena, name);
    state->model = model;
    state->run = run;
    state->tool_calls = (struct sf_call_queue){.emit = observe_answered_call, .context = state};
    if (!model->only_agent || sf_str_is(name, model->only_agent))
        state->agent = agent;
    return 0;
}

static int observe_event(void *context, struct sf_run *run, struct sf_event *event,
                         struct sf_arena *scratch, struct sf_err *err)
{
    struct run_state *state = run->state;

    (void)context;
    if (!state->agent)
        return 0;
    sf_event_redact(event, &state->redactor, scratch);
    if (!event->has_own_time)
        event->timestamp = NULL;
    if (event->type == SF_LLM_REQUEST) {
        observe_request(state, event, scratch);
        return 0;
    }
    if (event->type == SF_TOOL_CALL)
        observe_tool_call(state, event, scratch);
    else if (event->role && !event->role->state)
        observe_role(state, event, scratch);
    else if (event->type == SF_RUN_END)
        state->exit_role = role_of(state, event->role);
    return sf_call_queue_add(&state->tool_calls, event, err);
}

static int close_run(void *context, struct sf_run *run, struct sf_err *err)
{
    struct run_state *state = run->state;

    (void)context;
    if (!state->agent)
        return 0;
    if (!state->exit_role) {
        state->agent->unfinished_runs++;
        state->exit_role = state->top_role ? state->top_role : role_of(state, NULL);
    }
    state->exit_role->is_exit = true;
    return sf_call_queue_drain(&state->tool_calls, err);
}

static void release_run(void *context, struct sf_run *run)
{
    struct run_state *state = run->state;

    (void)context;
    sf_call_queue_release(&state->tool_calls);
    sf_arena_release(&state->timeline.arena);
    sf_redactor_release(&state->redactor);
}

int observe_runs(struct model *model, struct sf_cli *cli, struct sf_err *err)
{
    struct sf_run_handler handler = {
        .context = model,
        .open = open_run,
        .event = observe_event,
        .close = close_run,
        .release = release_run,
        .warner = sf_cli_warner(cli),
    };

    return sf_read_runs(&cli->operands, &handler, err);
}
