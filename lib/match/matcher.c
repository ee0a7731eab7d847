#include "match/matcher.h"

#include "base/cli.h"
#include "expr/expr.h"
#include "match/choose.h"
#include "system/system.h"

const char *const sf_miss_actions[] = {"return", "raise", NULL};

struct tool {
    const struct sf_history *history;
    struct sf_guard guard;
    bool has_learnt;
    struct sf_expr *stub;
};

static struct tool *tool_named(struct sf_matcher *matcher, struct sf_str name)
{
    struct tool *tool = SF_MAP_ENSURE(&matcher->tools, &matcher->arena, name, struct tool);

    if (!tool->history)
        tool->history = sf_history_of(&matcher->arena,
                                      sf_json_find(sf_json_get(matcher->system, "tools"), name));
    return tool;
}

static bool has_had_argument(const struct sf_history *history, struct sf_str argument)
{
    struct sf_arena arena = {0};
    sf_str_list names = {.items = &argument, .count = 1};
    bool is_found = false;

    for (size_t i = 0; !is_found && i < history->cases.count; i++) {
        const struct sf_case *seen = history->cases.items[i].value;
        sf_leaf_list leaves = sf_leaves_of(&arena, seen->arguments);

        SF_EACH (leaf, &leaves)
            is_found |= sf_leaf_is_within(leaf, &names);
        sf_arena_reset(&arena);
    }
    sf_arena_release(&arena);
    return is_found;
}

/* Freeing an argument that history lacks is a way to allow a new one; a key cannot be new. */
static int check_argument(struct sf_matcher *matcher, const struct sf_json_member *tool,
                          struct sf_str argument, bool is_key, struct sf_err *err)
{
    struct sf_arena *arena = &matcher->arena;
    struct sf_json *names = sf_json_array(arena);

    if (has_had_argument(tool_named(matcher, tool->key)->history, argument))
        return 0;
    SF_EACH_MEMBER (known, sf_json_dig(tool->value, "behavior.argument_profiles"))
        sf_json_push(arena, names, sf_json_string(arena, known->key));

    const char *problem = sf_arena_printf(
        arena, "%.*s.%.*s: the tool has no such argument in its examples (it has: %s)",
        SF_FMT(tool->key), SF_FMT(argument),
        sf_json_count(names) ? sf_json_join(arena, names, ", ") : "none");
    if (is_key)
        return sf_usage(err, "--key %s", problem);
    sf_warn(&matcher->warner, "--free %s; it only lets a call add that argument", problem);
    return 0;
}

/* A tool's name may hold dots too, so the system says where it ends. */
static int overrule(struct sf_matcher *matcher, const char *spec, bool is_key, struct sf_err *err)
{
    SF_EACH_MEMBER (known, sf_json_get(matcher->system, "tools")) {
        struct sf_str argument = sf_str_from(sf_str_of(spec), known->key.len);

        if (!sf_str_equal(sf_str_slice(sf_str_of(spec), 0, known->key.len), known->key) ||
            !sf_str_skip(&argument, ".") || !argument.len)
            continue;

        struct sf_guard *guard = &tool_named(matcher, known->key)->guard;
        SF_PUSH(&matcher->arena, is_key ? &guard->keys : &guard->freed, argument);
        return check_argument(matcher, known, argument, is_key, err);
    }
    return sf_usage(err, "%s %s: expected TOOL.ARG, with a tool of the system",
                    is_key ? "--key" : "--free", spec);
}

static int add_stub(struct sf_matcher *matcher, const char *spec, struct sf_err *err)
{
    struct sf_str source = sf_str_of(spec);
    struct sf_str name = sf_str_cut(&source, '=');
    struct tool *tool = tool_named(matcher, name);

    if (!name.len || !source.ptr || tool->stub)
        return sf_usage(err, "--stub takes TOOL=JQ, once for each tool, not '%s'", spec);
    tool->stub = sf_expr_compile("--stub", source.ptr, err);
    return tool->stub ? 0 : -1;
}

int sf_matcher_open(struct sf_matcher *matcher, const char *path, struct sf_err *err)
{
    if (matcher->threshold > 1)
        return sf_usage(err, "--threshold is a similarity, from 0 to 1");
    if (path && !(matcher->system = sf_system_load(&matcher->arena, path, matcher->agent, err)))
        return -1;
    SF_EACH (spec, &matcher->keys)
        if (overrule(matcher, *spec, true, err) < 0)
            return -1;
    SF_EACH (spec, &matcher->freed)
        if (overrule(matcher, *spec, false, err) < 0)
            return -1;
    SF_EACH (spec, &matcher->stubs)
        if (add_stub(matcher, *spec, err) < 0)
            return -1;
    SF_EACH_MEMBER (known, matcher->is_unguarded ? NULL : sf_json_get(matcher->system, "tools"))
        sf_effects_learn(&matcher->effects, &matcher->arena, known->key,
                         tool_named(matcher, known->key)->history);
    return 0;
}

void sf_matcher_release(struct sf_matcher *matcher)
{
    SF_EACH (entry, &matcher->tools)
        sf_expr_free(((struct tool *)entry->value)->stub);
    sf_arena_release(&matcher->arena);
}

static struct sf_choice choose(struct sf_matcher *matcher, struct tool *tool,
                               struct sf_question *question, struct sf_arena *scratch)
{
    if (matcher->is_unguarded)
        return sf_choose_plainly(question, scratch);
    if (!tool->has_learnt)
        sf_guard_learn(&tool->guard, &matcher->arena, tool->history);
    tool->has_learnt = true;
    question->guard = &tool->guard;
    question->effects = &matcher->effects;
    return sf_choose_guarded(question, scratch);
}

static int run_stub(struct sf_expr *stub, const struct sf_json *arguments, struct sf_choice *choice,
                    struct sf_arena *scratch, struct sf_err *err)
{
    const struct sf_json *outputs = sf_expr_run(stub, scratch, arguments, err);
    struct sf_json *example = sf_json_object(scratch);

    if (!outputs)
        return -1;
    if (sf_json_count(outputs) != 1)
        return sf_invalid(err, "expression_error", "--stub '%s' must give one value, and gave %zu",
                          sf_expr_source(stub), sf_json_count(outputs));
    sf_json_set(scratch, example, "response", sf_json_at(outputs, 0));
    *choice =
        (struct sf_choice){.example = example, .is_answer = true, .reason = "computed by --stub"};
    return 0;
}

/* What an agent is told in place of a response. It never holds the closest example's own. */
static const struct sf_json *payload_for_miss(const struct sf_json *result,
                                              struct sf_arena *scratch)
{
    struct sf_json *payload = sf_json_object(scratch);

    sf_json_set_cstring(scratch, payload, "error", "tool_call_unavailable");
    sf_json_set(scratch, payload, "tool_name", sf_json_get(result, "tool_name"));
    sf_json_set(scratch, payload, "reason", sf_json_get(result, "reason"));
    sf_json_set(scratch, payload, "closest_arguments",
                sf_json_dig(result, "closest_candidate.arguments"));
    sf_json_set(scratch, payload, "closest_similarity", sf_json_get(result, "closest_similarity"));
    return payload;
}

static const struct sf_json *result_of(const struct sf_question *question, struct sf_choice choice,
                                       bool is_stub, struct sf_arena *scratch)
{
    const struct sf_json *similarity =
        choice.example && !is_stub ? sf_json_float(scratch, choice.similarity) : NULL;
    const char *source = is_stub ? "stub" : "replay";
    struct sf_json *result = sf_json_object(scratch);

    sf_json_set_text(scratch, result, "tool_name", question->tool);
    sf_json_set(scratch, result, "arguments", question->arguments);
    sf_json_set_cstring(scratch, result, "source", choice.is_answer ? source : "unavailable");
    sf_json_set(scratch, result, "threshold", sf_json_float(scratch, question->threshold));
    sf_json_set(scratch, result, "response",
                choice.is_answer ? sf_json_get(choice.example, "response") : NULL);
    if (choice.is_answer && sf_json_get(choice.example, "error"))
        sf_json_set(scratch, result, "error", sf_json_get(choice.example, "error"));
    sf_json_set(scratch, result, "similarity", choice.is_answer ? similarity : NULL);
    sf_json_set(scratch, result, "closest_candidate", choice.is_answer ? NULL : choice.example);
    sf_json_set(scratch, result, "closest_similarity", choice.is_answer ? NULL : similarity);
    sf_json_set_cstring(scratch, result, "reason", choice.reason);
    sf_json_set(scratch, result, "exact", sf_json_bool(choice.is_answer && choice.is_exact));
    if (!choice.is_answer)
        sf_json_set(scratch, result, "payload", payload_for_miss(result, scratch));
    return result;
}

const struct sf_json *sf_matcher_answer(struct sf_matcher *matcher, struct sf_timeline *timeline,
                                        struct sf_arena *scratch, struct sf_str name,
                                        const struct sf_json *arguments, struct sf_err *err)
{
    const struct sf_json *place =
        matcher->is_unguarded ? NULL : sf_timeline_add(timeline, scratch, name, arguments);

    return sf_matcher_answer_at(matcher, place, scratch, name, arguments, err);
}

const struct sf_json *sf_matcher_answer_at(struct sf_matcher *matcher, const struct sf_json *place,
                                           struct sf_arena *scratch, struct sf_str name,
                                           const struct sf_json *arguments, struct sf_err *err)
{
    struct tool *tool = tool_named(matcher, name);
    struct sf_question question = {
        .tool = name,
        .arguments = arguments,
        .place = place,
        .threshold = matcher->threshold,
        .history = tool->history,
    };
    struct sf_choice choice;

    if (!tool->stub)
        choice = choose(matcher, tool, &question, scratch);
    else if (run_stub(tool->stub, arguments, &choice, scratch, err) < 0)
        return NULL;
    return result_of(&question, choice, tool->stub != NULL, scratch);
}
