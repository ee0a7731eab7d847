/* LangGraph: a node for each role, joined by plain edges or by the user's path functions. */
#include "plan.h"

/* The role that always follows this one, or NULL. */
static const struct role *successor_of(const struct role *role)
{
    if (role->has_router || role->destinations.count != 1)
        return NULL;
    return role->destinations.items[0].value;
}

static bool check_branches(struct plan *plan, const struct role *role)
{
    if (role->has_router || role->destinations.count < 2)
        return true;
    return plan_refuse(
        plan, "orchestration_mapping",
        sf_arena_printf(plan->arena,
                        "role '%.*s' branches to %s, and the traces do not say how it "
                        "chose; pass --router %.*s and give it a path function",
                        SF_FMT(role->key), list_of(&role->destinations, plan->arena),
                        SF_FMT(role->key)));
}

static bool check_cycle(struct plan *plan, const struct role *start)
{
    const struct role *role = successor_of(start);

    /* The walk may fall into a cycle that leaves `start` out, so its length is limited. */
    for (size_t steps = 0; role && role != start && steps < plan->team.roles.count; steps++)
        role = successor_of(role);
    if (role != start)
        return true;

    struct sf_map cycle = {0};
    for (; role && !sf_map_find(&cycle, role->key); role = successor_of(role))
        sf_map_add(&cycle, plan->arena, role->key);
    return plan_refuse(
        plan, "orchestration_mapping",
        sf_arena_printf(plan->arena,
                        "the roles %s form a cycle that would never end; pass --router "
                        "for one of them, so that its path function can return END",
                        list_of(&cycle, plan->arena)));
}

static const struct sf_json *edge_to_json(const struct role *from, const struct role *to,
                                          struct sf_arena *arena)
{
    struct sf_json *edge = sf_json_object(arena);

    sf_json_set(arena, edge, "from_role", from->name);
    sf_json_set(arena, edge, "to_role", to->name);
    return edge;
}

static bool is_node_name(struct sf_str name)
{
    return !sf_str_contains(name, ":") && !sf_str_contains(name, "|") &&
           !sf_str_is(name, "__start__") && !sf_str_is(name, "__end__");
}

static void warn_about_roles(struct plan *plan, const struct sf_map *starts)
{
    struct sf_arena *arena = plan->arena;
    struct sf_map reached = {0};

    SF_EACH (start, starts)
        team_add_reachable(&plan->team, &reached, start->key, arena);
    SF_EACH (item, &plan->team.roles) {
        if (successor_of(item->value))
            plan_warn_of_early_end(plan, item->value, "; with --router it can end there");
        if (!sf_map_find(&reached, item->key))
            plan_warn(plan,
                      sf_arena_printf(
                          arena, "nothing leads from the start to '%.*s', so it will never run",
                          SF_FMT(item->key)));
        if (!is_node_name(item->key))
            plan_warn(
                plan,
                sf_arena_printf(
                    arena,
                    "LangGraph refuses '%.*s' as the name of a node; rename the role in the system",
                    SF_FMT(item->key)));
    }
}

static void wire(struct plan *plan)
{
    struct sf_arena *arena = plan->arena;
    struct sf_map starts = team_starts(&plan->team, arena);
    struct sf_json *edges = sf_json_array(arena);
    struct sf_json *routers = sf_json_object(arena);
    struct sf_json *finish = sf_json_array(arena);

    SF_EACH (item, &plan->team.roles) {
        const struct role *role = item->value;
        const struct role *next = successor_of(role);

        if (role->has_router)
            sf_json_add(arena, routers, role->key, names_of(&role->destinations, arena));
        else if (next)
            sf_json_push(arena, edges, edge_to_json(role, next, arena));
        else
            sf_json_push(arena, finish, role->name);
    }
    if (starts.count > 1)
        plan_warn(plan, sf_arena_printf(arena, "these roles all start the graph, side by side: %s",
                                        list_of(&starts, arena)));
    warn_about_roles(plan, &starts);
    sf_json_set(arena, plan->record, "entry", names_of(&starts, arena));
    sf_json_set(arena, plan->record, "edges", edges);
    sf_json_set(arena, plan->record, "routers", routers);
    sf_json_set(arena, plan->record, "finish", finish);
}

bool plan_graph(struct plan *plan)
{
    if (!team_is_classified(&plan->team) && !plan->is_reviewed)
        return plan_refuse_unclassified(
            plan, "pass --reviewed, and --router ROLE for each role that branches");
    SF_EACH (item, &plan->team.roles)
        if (!check_branches(plan, item->value) || !check_cycle(plan, item->value))
            return false;
    wire(plan);
    return true;
}
