#include "tool.h"

#include "argument.h"
#include "system/system.h"

void tool_declare(struct tool *tool, struct sf_arena *arena,
                  const struct sf_declared_tool *declaration)
{
    if (tool->declared &&
        (!declaration->parameters || sf_json_is_set(sf_json_get(tool->declared, "parameters"))))
        return;

    struct sf_json *declared = sf_json_object(arena);
    sf_json_set(arena, declared, "description", sf_json_copy(arena, declaration->description));
    sf_json_set(arena, declared, "parameters", sf_json_copy(arena, declaration->parameters));
    tool->declared = declared;
}

static const struct sf_json *first_place(struct sf_arena *arena)
{
    return sf_json_parse(arena, SF_STR("{\"after\":[],\"repeat\":0}"), NULL);
}

/* Call it before the example's count goes up. */
static void add_place(struct example *example, const struct sf_json *place, struct sf_arena *arena)
{
    enum {
        MOST_PLACES = 32
    };

    if (!example->places) {
        if (!sf_json_count(sf_json_get(place, "after")) &&
            !sf_count_or(sf_json_get(place, "repeat"), 0))
            return;
        example->places = sf_json_array(arena);
        if (example->count)
            sf_json_push(arena, example->places, first_place(arena));
    }
    SF_EACH_ITEM (known, example->places)
        if (sf_json_equal(known, place))
            return;
    if (sf_json_count(example->places) < MOST_PLACES)
        sf_json_push(arena, example->places, sf_json_copy(arena, place));
}

static void add_example(struct tool *tool, struct model *model, struct example seen,
                        const struct sf_json *place, struct sf_arena *scratch)
{
    struct sf_arena *arena = &model->arena;
    struct sf_json *identity = sf_json_array(scratch);

    sf_json_push(scratch, identity, seen.arguments);
    sf_json_push(scratch, identity, seen.response);
    sf_json_push(scratch, identity, seen.error);

    struct sf_digest digest = sf_json_fingerprint(identity);
    struct example *example = sf_map_get(&tool->examples, sf_digest_key(&digest));
    if (!example && model->max_examples && tool->examples.count >= model->max_examples) {
        tool->uncollected++;
        return;
    }
    if (!example) {
        example = SF_MAP_ENSURE(&tool->examples, arena, sf_digest_key(&digest), struct example);
        example->arguments = sf_json_copy(arena, seen.arguments);
        example->response = sf_json_copy(arena, seen.response);
        example->error = sf_json_copy(arena, seen.error);
        example->observed_at = sf_json_copy(arena, seen.observed_at);
    }
    add_place(example, place, arena);
    example->count++;
}

void tool_add_call(struct tool *tool, struct model *model, const struct sf_call *call,
                   struct sf_timeline *timeline)
{
    struct sf_arena *arena = &model->arena;
    struct sf_arena scratch = {0};
    struct example seen = {
        .arguments = sf_arguments_of(&scratch, call->request->input),
        .response = call->result ? call->result->output : NULL,
        .error = sf_call_failure(call, &scratch),
        .observed_at = call->request->timestamp,
    };

    const struct sf_json *place =
        sf_timeline_add(timeline, &scratch, sf_json_text(call->request->name), seen.arguments);

    tool->calls++;
    SF_EACH_MEMBER (member, seen.arguments)
        argument_add(SF_MAP_ENSURE(&tool->arguments, arena, member->key, struct argument), arena,
                     member->value);
    if (sf_call_has_outcome(call)) {
        SF_EACH_MEMBER (member, seen.error ? NULL : seen.response)
            sf_map_add(&tool->response_keys, arena, member->key);
        add_example(tool, model, seen, place, &scratch);
    } else {
        tool->unanswered++;
    }
    sf_arena_release(&scratch);
}

static const struct sf_json *example_to_json(const struct example *example, struct sf_arena *arena)
{
    struct sf_json *object = sf_json_object(arena);

    sf_json_set(arena, object, "arguments", example->arguments);
    sf_json_set(arena, object, "response", example->response);
    if (example->error)
        sf_json_set(arena, object, "error", example->error);
    sf_json_set(arena, object, "observed_at", example->observed_at);
    sf_json_set_count(arena, object, "count", example->count);
    if (example->places)
        sf_json_set(arena, object, "places", example->places);
    return object;
}

static const struct sf_json *behavior_to_json(const struct tool *tool, struct sf_str name,
                                              struct sf_arena *arena)
{
    struct sf_json *behavior = sf_json_object(arena);
    struct sf_json *profiles = sf_json_object(arena);
    struct sf_json *examples = sf_json_array(arena);

    SF_EACH (entry, &tool->arguments)
        sf_json_add(arena, profiles, entry->key, argument_to_json(entry->value, arena));
    SF_EACH (entry, &tool->examples)
        sf_json_push(arena, examples, example_to_json(entry->value, arena));
    sf_json_set_text(arena, behavior, "tool_name", name);
    sf_json_set_count(arena, behavior, "n_calls_observed", tool->calls);
    sf_json_set(arena, behavior, "argument_profiles", profiles);
    sf_json_set(arena, behavior, "response_key_set",
                sf_json_sorted_keys(arena, &tool->response_keys));
    sf_json_set(arena, behavior, "example_calls", examples);
    return behavior;
}

const struct sf_json *tool_to_json(const struct tool *tool, struct sf_str name,
                                   struct sf_arena *arena)
{
    struct sf_json *spec = sf_json_object(arena);
    struct sf_json *parameters = sf_json_object(arena);
    struct sf_json *properties = sf_json_object(arena);

    SF_EACH (entry, &tool->arguments)
        sf_json_add(arena, properties, entry->key, argument_schema(entry->value, arena));
    sf_json_set_cstring(arena, parameters, "type", "object");
    sf_json_set(arena, parameters, "properties", properties);
    sf_json_set(arena, parameters, "required", sf_json_array(arena));

    sf_json_set_text(arena, spec, "name", name);
    sf_json_set_cstring(arena, spec, "description",
                        sf_arena_printf(arena,
                                        "%.*s (reconstructed from %zu observed historical call(s))",
                                        SF_FMT(name), tool->calls));
    sf_json_set(arena, spec, "parameters", parameters);
    sf_json_set(arena, spec, "declared", tool->declared);
    sf_json_set(arena, spec, "behavior", behavior_to_json(tool, name, arena));
    return spec;
}
