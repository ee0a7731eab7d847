/* CrewAI and Agno: roles one after another, or a manager with direct reports. */
#include "plan.h"

static void set_process(struct plan *plan, enum process process, const struct sf_map *order,
                        const struct sf_json *manager)
{
    sf_json_set_cstring(plan->arena, plan->record, "process", process_names[process]);
    sf_json_set(plan->arena, plan->record, "order", names_of(order, plan->arena));
    sf_json_set(plan->arena, plan->record, "manager", manager);
}

static void plan_sequence(struct plan *plan)
{
    const struct team *team = &plan->team;
    struct sf_map starts = team_starts(team, plan->arena);
    struct sf_map order = {0};

    SF_EACH (start, &starts)
        team_add_reachable(team, &order, start->key, plan->arena);
    /* A cycle that nothing leads into has no start. */
    SF_EACH (item, &team->roles)
        team_add_reachable(team, &order, item->key, plan->arena);
    if (order.count > 1 && !sf_str_is(team->pattern, "pipeline"))
        plan_warn(plan, sf_arena_printf(plan->arena,
                                        "the runs show no single order; each role runs once: %s",
                                        list_of(&order, plan->arena)));
    else
        SF_EACH (item, &team->roles)
            plan_warn_of_early_end(plan, item->value, "");
    set_process(plan, SEQUENTIAL, &order, NULL);
}

static void warn_of_losses(struct plan *plan, const struct role *manager,
                           const struct sf_map *reports)
{
    const struct sf_json *tools = sf_json_get(manager->spec, "tools");
    struct sf_arena *arena = plan->arena;

    if (plan->framework == CREWAI && sf_json_count(tools))
        plan_warn(plan,
                  sf_arena_printf(arena, "a CrewAI manager can hold no tools, so '%.*s' loses: %s",
                                  SF_FMT(manager->key), sf_json_join(arena, tools, ", ")));
    SF_EACH (item, reports) {
        const struct role *report = sf_map_get(&plan->team.roles, item->key);

        SF_EACH (next, &report->destinations)
            if (next->value != manager)
                plan_warn(plan, sf_arena_printf(
                                    arena, "'%.*s' now reaches '%.*s' only through the manager",
                                    SF_FMT(report->key), SF_FMT(next->key)));
    }
}

static bool plan_hierarchy(struct plan *plan)
{
    const struct role *manager = plan->team.entry;
    struct sf_map reports = {0};
    struct sf_map beyond = {0};

    SF_EACH (item, &plan->team.roles) {
        bool is_report = sf_map_find(&manager->destinations, item->key);

        if (item->value != manager)
            sf_map_add(is_report ? &reports : &beyond, plan->arena, item->key);
    }
    if (beyond.count)
        return plan_refuse(
            plan, "orchestration_mapping",
            sf_arena_printf(
                plan->arena,
                "a hierarchy in %s is one manager plus direct reports, but '%.*s' never "
                "passed work straight to %s; pass --process sequential, or use langgraph",
                framework_names[plan->framework], SF_FMT(manager->key),
                list_of(&beyond, plan->arena)));
    warn_of_losses(plan, manager, &reports);
    set_process(plan, HIERARCHICAL, &reports, manager->name);
    return true;
}

bool plan_process(struct plan *plan)
{
    const struct team *team = &plan->team;
    enum process process = plan->process;

    if (process == PROCESS_UNSTATED) {
        if (!team_is_classified(team))
            return plan_refuse_unclassified(plan, "pass --process sequential or hierarchical");
        process = sf_str_is(team->pattern, "supervisor_delegates") ? HIERARCHICAL : SEQUENTIAL;
    }
    if (process == HIERARCHICAL && team->roles.count > 1)
        return plan_hierarchy(plan);
    if (process == HIERARCHICAL)
        plan_warn(plan, "a single agent has no one to manage, so the process is sequential");
    plan_sequence(plan);
    return true;
}
