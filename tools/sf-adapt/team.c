#include "team.h"

#include "base/unicode.h"
#include "base/utf8.h"

static int damaged(struct sf_err *err, const char *problem)
{
    return sf_invalid(err, "invalid_system", "the system has %s; run sf-reconstruct again",
                      problem);
}

static bool has_its_tools(const struct sf_json *spec, const struct sf_json *system)
{
    const struct sf_json *names = sf_json_get(spec, "tools");

    SF_EACH_ITEM (name, names)
        if (name->type != SF_JSON_STRING ||
            !sf_json_find(sf_json_get(system, "tools"), sf_json_text(name)))
            return false;
    return !sf_json_is_set(names) || names->type == SF_JSON_ARRAY;
}

static int add_role(struct team *team, const struct sf_json *spec, struct sf_arena *arena,
                    struct sf_err *err)
{
    struct sf_str key = sf_json_get_text(spec, "role");

    if (!key.ptr || sf_map_find(&team->roles, key))
        return damaged(err, "a role without a name of its own");

    struct role *role = SF_NEW(arena, struct role);
    role->key = key;
    role->name = sf_json_get(spec, "role");
    role->spec = spec;
    sf_map_put(&team->roles, arena, key)->value = role;
    return 0;
}

static int add_edge(struct team *team, const struct sf_json *edge, struct sf_arena *arena,
                    struct sf_err *err)
{
    struct role *from = sf_map_get(&team->roles, sf_json_get_text(edge, "from_role"));
    struct role *to = sf_map_get(&team->roles, sf_json_get_text(edge, "to_role"));

    if (!from || !to)
        return damaged(err, "an edge that does not join two of its roles");
    sf_map_put(&from->destinations, arena, to->key)->value = to;
    to->is_destination = true;
    return 0;
}

int team_read(struct team *team, const struct sf_json *system, struct sf_arena *arena,
              struct sf_err *err)
{
    const struct sf_json *graph = sf_json_get(system, "orchestration");
    const struct sf_json *roles = sf_json_get(system, "roles");
    const struct sf_json *edges = sf_json_get(graph, "edges");

    if (sf_str_is(sf_json_get_text(graph, "source"), "unavailable"))
        return 0;
    SF_EACH_ITEM (spec, roles) {
        if (!has_its_tools(spec, system))
            return damaged(err, "a role with a tool that is not among its tools");
        if (add_role(team, spec, arena, err) < 0)
            return -1;
    }
    SF_EACH_ITEM (name, sf_json_get(graph, "exit_roles")) {
        struct role *role = sf_map_get(&team->roles, sf_json_text(name));

        if (role)
            role->is_exit = true;
    }
    SF_EACH_ITEM (edge, edges)
        if (add_edge(team, edge, arena, err) < 0)
            return -1;
    team->pattern = sf_json_get_text(graph, "pattern");
    team->entry = sf_map_get(&team->roles, sf_json_get_text(graph, "entry_role"));
    return team->entry ? 0 : damaged(err, "no entry role among its roles");
}

bool team_is_classified(const struct team *team)
{
    static const char *const shapes[] = {"single_agent", "pipeline", "supervisor_delegates", NULL};

    return sf_str_index(team->pattern, shapes) >= 0;
}

struct sf_map team_starts(const struct team *team, struct sf_arena *arena)
{
    struct sf_map starts = {0};

    sf_map_add(&starts, arena, team->entry->key);
    SF_EACH (item, &team->roles) {
        const struct role *role = item->value;

        if (!role->is_destination)
            sf_map_add(&starts, arena, role->key);
    }
    return starts;
}

struct role *team_find(const struct team *team, struct sf_str name, struct sf_arena *arena)
{
    struct role *role = sf_map_get(&team->roles, name);

    return role
               ? role
               : sf_map_get(&team->roles, sf_unicode_lowercase(arena, sf_utf8_repair(arena, name)));
}

void team_add_reachable(const struct team *team, struct sf_map *order, struct sf_str start,
                        struct sf_arena *arena)
{
    size_t at = order->count;

    sf_map_add(order, arena, start);
    for (; at < order->count; at++) {
        const struct role *role = sf_map_get(&team->roles, order->items[at].key);

        SF_EACH (next, &role->destinations)
            sf_map_add(order, arena, next->key);
    }
}

const struct sf_json *names_of(const struct sf_map *roles, struct sf_arena *arena)
{
    struct sf_json *names = sf_json_array(arena);

    SF_EACH (item, roles)
        sf_json_push(arena, names, sf_json_string(arena, item->key));
    return names;
}

const char *list_of(const struct sf_map *roles, struct sf_arena *arena)
{
    return sf_json_join(arena, names_of(roles, arena), ", ");
}
