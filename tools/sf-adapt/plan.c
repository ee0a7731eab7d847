#include "plan.h"

const char *const framework_names[] = {"langgraph", "crewai", "agno", NULL};
const char *const process_names[] = {"sequential", "hierarchical", NULL};

const struct intent_name intent_names[INTENT_COUNT] = {
    [GOAL] = {"goal", "--goal"},
    [DESCRIPTION] = {"description", "--task"},
    [EXPECTED_OUTPUT] = {"expected_output", "--expected-output"},
};

bool plan_refuse(struct plan *plan, const char *code, const char *message)
{
    plan->refusal = sf_json_object(plan->arena);
    sf_json_set_cstring(plan->arena, plan->refusal, "code", code);
    sf_json_set_cstring(plan->arena, plan->refusal, "message", message);
    return false;
}

bool plan_refuse_unclassified(struct plan *plan, const char *remedy)
{
    return plan_refuse(
        plan, "orchestration_mapping",
        sf_arena_printf(
            plan->arena,
            "the graph of %s did not classify into a known shape "
            "(pattern='unclassified'); look it over with sf-reconstruct --text, then %s",
            list_of(&plan->team.roles, plan->arena), remedy));
}

void plan_warn(struct plan *plan, const char *message)
{
    sf_json_push(plan->arena, plan->warnings, sf_json_cstring(plan->arena, message));
}

void plan_warn_of_early_end(struct plan *plan, const struct role *role, const char *remedy)
{
    if (role->is_exit && role->destinations.count)
        plan_warn(plan,
                  sf_arena_printf(
                      plan->arena, "some runs ended in '%.*s', but it now always goes on to %s%s",
                      SF_FMT(role->key), list_of(&role->destinations, plan->arena), remedy));
}

static bool check_intent(struct plan *plan, enum intent intent)
{
    const struct intent_name *name = &intent_names[intent];
    struct sf_arena *arena = plan->arena;
    struct sf_map missing = {0};

    SF_EACH (item, &plan->team.roles) {
        const struct role *role = item->value;

        if (!role->intent[intent] || !*role->intent[intent])
            sf_map_add(&missing, arena, role->key);
    }
    if (!missing.count)
        return true;
    plan_refuse(plan, "missing_role_field",
                sf_arena_printf(arena,
                                "crewai requires '%s' per role, and traces do not record one; pass "
                                "%s ROLE=TEXT for: %s",
                                name->field, name->option, list_of(&missing, arena)));
    sf_json_set_cstring(arena, plan->refusal, "field", name->field);
    sf_json_set(arena, plan->refusal, "missing_roles", names_of(&missing, arena));
    return false;
}

/* Where none was observed, the system holds a notice that no model should be given. */
static struct sf_str prompt_of(const struct role *role)
{
    if (sf_str_is(sf_json_get_text(role->spec, "system_prompt_source"), "unavailable"))
        return SF_NO_STR;
    return sf_json_get_text(role->spec, "system_prompt");
}

static const struct sf_json *role_to_json(const struct plan *plan, const struct role *role)
{
    struct sf_arena *arena = plan->arena;
    struct sf_json *object = sf_json_object(arena);

    sf_json_set(arena, object, "role", role->name);
    sf_json_set_text(arena, object, "system_prompt", prompt_of(role));
    sf_json_set_text(arena, object, "model", sf_json_get_text(role->spec, "model"));
    sf_json_set(arena, object, "tools",
                sf_json_or(sf_json_get(role->spec, "tools"), sf_json_array(arena)));
    if (plan->framework == CREWAI)
        for (int i = 0; i < INTENT_COUNT; i++)
            sf_json_set_cstring(arena, object, intent_names[i].field, role->intent[i]);
    return object;
}

static void begin_record(struct plan *plan)
{
    struct sf_arena *arena = plan->arena;
    struct sf_json *roles = sf_json_array(arena);
    struct sf_map unprompted = {0};

    plan->record = sf_json_object(arena);
    plan->warnings = sf_json_array(arena);
    SF_EACH (item, &plan->team.roles) {
        sf_json_push(arena, roles, role_to_json(plan, item->value));
        if (!prompt_of(item->value).ptr)
            sf_map_add(&unprompted, arena, item->key);
    }
    if (unprompted.count)
        plan_warn(plan, sf_arena_printf(arena, "no system prompt was observed for: %s",
                                        list_of(&unprompted, arena)));
    sf_json_set_cstring(arena, plan->record, "framework", framework_names[plan->framework]);
    sf_json_set_text(arena, plan->record, "label", sf_json_get_text(plan->system, "label"));
    sf_json_set_text(arena, plan->record, "pattern", plan->team.pattern);
    sf_json_set(arena, plan->record, "roles", roles);
}

bool plan_make(struct plan *plan)
{
    if (!plan->team.entry)
        return plan_refuse(
            plan, "orchestration_unavailable",
            sf_arena_printf(plan->arena,
                            "the system's orchestration is unavailable, so %s has "
                            "nothing to wire up; reconstruct it from at least one run",
                            framework_names[plan->framework]));
    begin_record(plan);
    if (!(plan->framework == LANGGRAPH ? plan_graph(plan) : plan_process(plan)))
        return false;
    if (plan->framework == CREWAI)
        for (int i = 0; i < INTENT_COUNT; i++)
            if (!check_intent(plan, i))
                return false;
    sf_json_set(plan->arena, plan->record, "warnings", plan->warnings);
    return true;
}
