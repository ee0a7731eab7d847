#include "systems.h"

#include "base/text.h"
#include "changes.h"
#include "redact/redact.h"

static const char *const kinds[] = {"added", "removed", "changed"};

/* Each part of a system under "SUBJECT NAME", as the fields by which it is compared. */
struct parts {
    struct sf_arena *arena;
    struct sf_map map;
};

static struct sf_json *add_part(struct parts *parts, const char *subject, struct sf_str name)
{
    struct sf_str key = sf_str_of(sf_arena_printf(parts->arena, "%s %.*s", subject, SF_FMT(name)));

    return sf_map_put(&parts->map, parts->arena, key)->value = sf_json_object(parts->arena);
}

/* A list of names as an object, so that one that came or went shifts no other. */
static const struct sf_json *as_set(const struct sf_json *names, struct sf_arena *arena)
{
    struct sf_json *set = sf_json_object(arena);

    SF_EACH_ITEM (name, names)
        sf_json_put(arena, set, sf_json_text(name), sf_json_bool(true));
    return set;
}

static void add_tool(struct parts *parts, struct sf_str name, const struct sf_json *tool)
{
    struct sf_arena *arena = parts->arena;
    struct sf_json *fields = add_part(parts, "tool", name);
    struct sf_json *types = sf_json_object(arena);

    SF_EACH_MEMBER (argument, sf_json_dig(tool, "behavior.argument_profiles"))
        sf_json_add(
            arena, types, argument->key,
            sf_json_cstring(
                arena, sf_json_join(arena, sf_json_get(argument->value, "observed_types"), " | ")));
    sf_json_set(arena, fields, "arguments", types);
    sf_json_set(arena, fields, "declared", sf_json_get(tool, "declared"));
}

static struct sf_map parts_of(const struct sf_json *system, struct sf_arena *arena)
{
    const struct sf_json *graph = sf_json_get(system, "orchestration");
    struct parts parts = {.arena = arena};
    struct sf_json *shape = add_part(&parts, "graph", SF_STR("orchestration"));

    sf_json_set(arena, shape, "entry_role", sf_json_get(graph, "entry_role"));
    sf_json_set(arena, shape, "pattern", sf_json_get(graph, "pattern"));
    SF_EACH_ITEM (role, sf_json_get(system, "roles")) {
        struct sf_json *fields = add_part(&parts, "role", sf_json_get_text(role, "role"));
        bool has_prompt = sf_str_is(sf_json_get_text(role, "system_prompt_source"), "observed");

        sf_json_set(arena, fields, "system_prompt",
                    has_prompt ? sf_json_get(role, "system_prompt") : NULL);
        sf_json_set(arena, fields, "tools", as_set(sf_json_get(role, "tools"), arena));
    }
    SF_EACH_ITEM (edge, sf_json_get(graph, "edges")) {
        struct sf_str from = sf_json_get_text(edge, "from_role");
        struct sf_str to = sf_json_get_text(edge, "to_role");
        struct sf_str trigger = sf_json_get_text(edge, "trigger");

        add_part(&parts, "edge",
                 sf_str_of(sf_arena_printf(arena, "%.*s -> %.*s (%.*s)", SF_FMT(from), SF_FMT(to),
                                           SF_FMT(trigger))));
    }
    SF_EACH_MEMBER (tool, sf_json_get(system, "tools"))
        add_tool(&parts, tool->key, tool->value);
    return parts.map;
}

static void add_drift(struct sf_json *drift, struct sf_str key, const struct sf_json *before,
                      const struct sf_json *after, bool keeps_sides, struct sf_arena *arena)
{
    struct sf_json *entry = sf_json_object(arena);
    struct sf_json *changes = sf_json_array(arena);

    if (sf_json_equal(before, after))
        return;
    if (before && after)
        changes_add(changes, before, after, arena);
    sf_json_set_cstring(arena, entry, "kind", kinds[before ? 1 + (after != NULL) : 0]);
    sf_json_set_text(arena, entry, "subject", sf_str_cut(&key, ' '));
    sf_json_set_text(arena, entry, "name", key);
    sf_json_set(arena, entry, "changes", changes);
    if (keeps_sides) {
        sf_json_set(arena, entry, "baseline", before);
        sf_json_set(arena, entry, "candidate", after);
    }
    sf_json_push(arena, drift, entry);
}

const struct sf_json *diff_systems(const struct sf_json *baseline, const struct sf_json *candidate,
                                   bool keeps_sides, struct sf_arena *arena)
{
    struct sf_map before = parts_of(baseline, arena);
    struct sf_map after = parts_of(candidate, arena);
    struct sf_json *report = sf_json_object(arena);
    struct sf_json *drift = sf_json_array(arena);
    struct sf_redactor redactor = {0};

    SF_EACH (part, &before)
        add_drift(drift, part->key, part->value, sf_map_get(&after, part->key), keeps_sides, arena);
    SF_EACH (part, &after)
        if (!sf_map_find(&before, part->key))
            add_drift(drift, part->key, NULL, part->value, keeps_sides, arena);
    sf_json_set(arena, report, "equivalent", sf_json_bool(!sf_json_count(drift)));
    sf_json_set(arena, report, "drift", sf_redact(&redactor, arena, drift));
    sf_redactor_release(&redactor);
    for (size_t i = 0; i < SF_COUNT(kinds); i++) {
        size_t count = 0;

        SF_EACH_ITEM (entry, drift)
            count += sf_str_is(sf_json_get_text(entry, "kind"), kinds[i]);
        sf_json_set_count(arena, report, kinds[i], count);
    }
    return report;
}

void diff_systems_put_text(struct sf_buf *out, const struct sf_json *report, struct sf_arena *arena)
{
    const struct sf_json *drift = sf_json_get(report, "drift");

    SF_EACH_ITEM (entry, drift) {
        struct sf_str subject = sf_json_get_text(entry, "subject");
        struct sf_str name = sf_json_get_text(entry, "name");

        sf_text_line(out, "%c %.*s %.*s", changes_mark(sf_json_get_text(entry, "kind")),
                     SF_FMT(subject), SF_FMT(name));
        changes_put_text(out, sf_json_get(entry, "changes"), arena);
    }
    if (sf_json_count(drift))
        sf_text_line(out, "SYSTEM CHANGED: %zu difference%s", sf_json_count(drift),
                     sf_plural(sf_json_count(drift)));
    else
        sf_text_line(out, "SYSTEM EQUIVALENT");
}
