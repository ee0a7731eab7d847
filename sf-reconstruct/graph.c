#include "graph.h"

#include "trace/handoff.h"

static int edge_order(const void *left, const void *right)
{
    const struct edge *a = left;
    const struct edge *b = right;
    int order = sf_str_compare(a->from->key, b->from->key);

    if (!order)
        order = sf_str_compare(a->to->key, b->to->key);
    return order ? order : (int)a->pass.trigger - (int)b->pass.trigger;
}

struct graph graph_of(const struct agent *agent, struct sf_arena *arena)
{
    struct graph graph = {.roles = sf_map_sorted(&agent->roles, arena)};

    /* In the order first seen, which settles a tie for the entry role. */
    SF_EACH (entry, &agent->roles) {
        const struct role *role = entry->value;
        struct sf_map_entry *stem =
            sf_map_put(&graph.by_stem, arena, sf_role_stem(arena, role->key));

        if (!stem->value)
            stem->value = entry->value;
        if (!graph.entry || role->entries > graph.entry->entries)
            graph.entry = role;
    }
    SF_EACH (entry, &agent->roles) {
        const struct role *from = entry->value;

        SF_EACH (passed, &from->passes) {
            const struct pass *pass = passed->value;
            const struct role *to =
                sf_map_get(pass->trigger == HANDOFF ? &graph.by_stem : &agent->roles, pass->target);

            if (to && to != from)
                SF_PUSH(arena, &graph.edges, (struct edge){from, to, *pass});
        }
    }
    SF_SORT(&graph.edges, edge_order);
    return graph;
}

bool graph_owns_tool(const struct graph *graph, struct sf_str name, const struct tool *tool,
                     struct sf_arena *arena)
{
    if (!tool->handoff_targets.count) {
        struct sf_str target = sf_handoff_target(arena, name, NULL);

        return target.ptr && sf_map_find(&graph->by_stem, target);
    }
    SF_EACH (target, &tool->handoff_targets)
        if (!sf_map_find(&graph->by_stem, target->key))
            return false;
    return true;
}

/* Each role's key to the set of its destinations. A role without any is absent. */
static struct sf_map destinations_of(const struct graph *graph, struct sf_arena *arena)
{
    struct sf_map destinations = {0};

    SF_EACH (edge, &graph->edges)
        sf_map_add(SF_MAP_ENSURE(&destinations, arena, edge->from->key, struct sf_map), arena,
                   edge->to->key);
    return destinations;
}

static size_t count_reachable(const struct graph *graph, const struct sf_map *destinations,
                              struct sf_arena *arena)
{
    struct sf_map reached = {0};

    sf_map_add(&reached, arena, graph->entry->key);
    for (size_t i = 0; i < reached.count; i++) {
        const struct sf_map *next = sf_map_get(destinations, reached.items[i].key);

        for (size_t j = 0; next && j < next->count; j++)
            sf_map_add(&reached, arena, next->items[j].key);
    }
    return reached.count;
}

static const char *classify(const struct graph *graph, const struct sf_map *destinations,
                            struct sf_arena *arena)
{
    size_t pairs = 0;
    size_t branching = 0;
    bool entry_branches = false;

    if (graph->roles.count == 1)
        return "single_agent";
    if (!graph->entry || count_reachable(graph, destinations, arena) < graph->roles.count)
        return "unclassified";
    SF_EACH (entry, destinations) {
        size_t count = ((const struct sf_map *)entry->value)->count;

        pairs += count;
        branching += count > 1;
        entry_branches |= count > 1 && sf_str_equal(entry->key, graph->entry->key);
    }
    if (!branching && pairs == graph->roles.count - 1)
        return "pipeline";
    return entry_branches && branching == 1 ? "supervisor_delegates" : "unclassified";
}

static const struct sf_json *edge_to_json(const struct edge *edge, struct sf_arena *arena)
{
    struct sf_json *object = sf_json_object(arena);
    struct sf_json *evidence = sf_json_object(arena);

    sf_json_set_text(arena, evidence, "run_id", edge->pass.run_id);
    sf_json_set_text(arena, evidence, "event_id", edge->pass.event_id);
    sf_json_set_text(arena, object, "from_role", edge->from->key);
    sf_json_set_text(arena, object, "to_role", edge->to->key);
    sf_json_set_cstring(arena, object, "trigger", trigger_names[edge->pass.trigger]);
    sf_json_set_count(arena, object, "n_observed", edge->pass.count);
    sf_json_set(arena, object, "evidence", evidence);
    return object;
}

const struct sf_json *graph_to_json(const struct graph *graph, struct sf_arena *arena)
{
    struct sf_map destinations = destinations_of(graph, arena);
    struct sf_json *object = sf_json_object(arena);
    struct sf_json *nodes = sf_json_array(arena);
    struct sf_json *edges = sf_json_array(arena);
    struct sf_json *terminals = sf_json_array(arena);
    struct sf_json *exits = sf_json_array(arena);

    SF_EACH (entry, &graph->roles) {
        const struct role *role = entry->value;
        struct sf_json *node = sf_json_object(arena);

        sf_json_set_text(arena, node, "role", role->key);
        sf_json_set_text(arena, node, "name", role->name);
        sf_json_push(arena, nodes, node);
        if (!sf_map_find(&destinations, role->key))
            sf_json_push(arena, terminals, sf_json_string(arena, role->key));
        if (role->is_exit)
            sf_json_push(arena, exits, sf_json_string(arena, role->key));
    }
    SF_EACH (edge, &graph->edges)
        sf_json_push(arena, edges, edge_to_json(edge, arena));
    sf_json_set_cstring(arena, object, "source", graph->entry ? "observed" : "unavailable");
    sf_json_set(arena, object, "nodes", nodes);
    sf_json_set(arena, object, "edges", edges);
    sf_json_set_text(arena, object, "entry_role", graph->entry ? graph->entry->key : SF_NO_STR);
    sf_json_set(arena, object, "terminal_roles", terminals);
    sf_json_set(arena, object, "exit_roles", exits);
    sf_json_set_cstring(arena, object, "pattern", classify(graph, &destinations, arena));
    return object;
}
