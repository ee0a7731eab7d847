#include "facts.h"

#include "values.h"

static const struct {
    const char *fact;
    bool is_the_traces_own; /* on a span further down, the same key says something else */
    const char *keys[8];
} sources[] = {
    {"session",
     false,
     {"session.id", "gen_ai.conversation.id", "langfuse.session.id", "session_id", "thread_id"}},
    {"user", false, {"user.id", "langfuse.user.id", "user_id"}},
    {"tags", false, {"trace.tags", "langfuse.trace.tags", "tag.tags"}},
    {"release", false, {"trace.release", "langfuse.release", "service.version", "revision_id"}},
    {"environment",
     false,
     {"trace.environment", "deployment.environment.name", "deployment.environment"}},
    {"service", false, {"service.name"}},
    {"project", false, {"openinference.project.name", "trace.project"}},
    {"agent_name",
     true,
     {"agent_name", "langfuse.trace.metadata.agent_name",
      "traceloop.association.properties.agent_name"}},
    {"metadata", true, {"trace.metadata", "metadata"}},
};

static const struct sf_json *look_up(const struct tree *tree, const char *const *keys,
                                     bool is_the_traces_own)
{
    const struct sf_json *value = span_first(&tree->header, keys);

    for (size_t i = 0; !value && i < tree->nodes.count; i++)
        if (!is_the_traces_own || !tree->nodes.items[i]->span.parent_id.len)
            value = span_first(&tree->nodes.items[i]->span, keys);
    return value;
}

static const struct sf_json *input_of(const struct span *span)
{
    return sf_json_or(span->input, SPAN_FIRST(span, "input.value", "traceloop.entity.input",
                                              "langfuse.trace.input", "gen_ai.input.messages"));
}

static const struct sf_json *output_of(const struct span *span)
{
    return sf_json_or(span->output, SPAN_FIRST(span, "output.value", "traceloop.entity.output",
                                               "langfuse.trace.output", "gen_ai.output.messages",
                                               "final_result"));
}

struct sf_json *facts_of(const struct tree *tree, struct sf_str trace_id, const char *format,
                         struct sf_arena *arena)
{
    const struct span *top =
        tree->root.children.count == 1 ? &tree->root.children.items[0]->span : &tree->root.span;
    const struct sf_json *name = look_up(tree, (const char *const[]){"trace.name", NULL}, false);
    struct sf_json *facts = sf_json_object(arena);

    sf_json_set_text(arena, facts, "trace_id", trace_id);
    sf_json_set_cstring(arena, facts, "format", format);
    sf_json_set_text(arena, facts, "name",
                     sf_str_or(tree->header.name, sf_str_or(sf_json_text(name), top->name)));
    for (size_t i = 0; i < SF_COUNT(sources); i++)
        sf_json_set(arena, facts, sources[i].fact,
                    decoded(arena, look_up(tree, sources[i].keys, sources[i].is_the_traces_own)));
    if (!sf_json_is_set(sf_json_get(facts, "metadata")))
        sf_json_set(arena, facts, "metadata", top->attributes);
    if (sf_str_starts(sf_json_get_text(facts, "service"), "unknown_service"))
        sf_json_set(arena, facts, "service", NULL);
    sf_json_set(arena, facts, "input",
                decoded(arena, sf_json_or(tree->header.input, input_of(top))));
    sf_json_set(arena, facts, "output",
                decoded(arena, sf_json_or(tree->header.output, output_of(top))));
    return facts;
}

struct sf_str facts_agent_name(const struct sf_json *facts)
{
    return sf_str_or(
        id_text(GIVEN(facts, "metadata.agent_name", "agent_name", "service", "project")),
        SF_STR("agent"));
}
