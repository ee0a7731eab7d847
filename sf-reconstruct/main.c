/* sf-reconstruct: the system behind many runs. */
#include "base/timestamp.h"
#include "describe.h"
#include "observe.h"
#include "render.h"

enum format {
    AS_JSON,
    AS_DOT,
    AS_MERMAID,
    AS_TEXT
};

static const char *const format_names[] = {"json", "dot", "mermaid", "text", NULL};

static int larger_first(const void *left, const void *right)
{
    const struct agent *a = ((const struct sf_map_entry *)left)->value;
    const struct agent *b = ((const struct sf_map_entry *)right)->value;

    if (a->runs != b->runs)
        return a->runs > b->runs ? -1 : 1;
    return sf_str_compare(a->name, b->name);
}

static void print_system(struct sf_cli *cli, const struct sf_json *system, enum format format,
                         struct sf_arena *arena)
{
    struct sf_warner warner = sf_cli_warner(cli);

    if (format == AS_TEXT) {
        render_text(&cli->out.buf, system, arena);
        return;
    }
    if (format == AS_DOT)
        render_dot(&cli->out.buf, system, arena);
    else if (format == AS_MERMAID)
        render_mermaid(&cli->out.buf, system, arena);
    else
        sf_json_write_line(&cli->out.buf, system);
    SF_EACH_ITEM (warning, sf_json_dig(system, "provenance.warnings"))
        sf_warn(&warner, "%s", sf_json_text(warning).ptr);
}

static int print_systems(struct sf_cli *cli, struct model *model, const struct labels *labels,
                         enum format format, struct sf_err *err)
{
    struct sf_map agents = sf_map_sorted(&model->agents, &model->arena);
    struct sf_arena arena = {0};
    struct agent nobody = {.name = sf_str_of(model->only_agent)};
    size_t printed = 0;

    if (agents.count && model->only_agent && !sf_map_find(&model->agents, nobody.name))
        return sf_fail(
            err, "unknown_agent", "no run has the agent name '%s'; the runs are of: %s",
            model->only_agent,
            sf_json_join(&model->arena, sf_json_sorted_keys(&model->arena, &agents), ", "));
    if (!agents.count)
        SF_PUSH(&model->arena, &agents, (struct sf_map_entry){nobody.name, &nobody});
    SF_SORT(&agents, larger_first);
    SF_EACH (entry, &agents) {
        if (model->only_agent && !sf_str_is(entry->key, model->only_agent))
            continue;
        if (printed++ && format != AS_JSON)
            sf_buf_putc(&cli->out.buf, '\n');
        print_system(cli, describe_system(model, entry->value, labels, &arena), format, &arena);
        sf_arena_reset(&arena);
    }
    sf_arena_release(&arena);
    return 0;
}

int main(int argc, char **argv)
{
    struct model model = {0};
    struct labels labels = {.extraction_time = sf_time_stamp()};
    int64_t max_examples = 10000;
    int format = AS_JSON;
    bool wants_text = false;
    const struct sf_option table[] = {
        {"agent", "NAME", "only the runs of this agent", .text = &model.only_agent},
        {"label", "LABEL", "the system's label; the agent's name by default",
         .text = &labels.label},
        {"project-id", "ID", "kept in the provenance", .text = &labels.project_id},
        {"max-examples", "N", "examples to keep for each tool (10000); 0 keeps all",
         .count = &max_examples},
        {"format", "json|dot|mermaid", "the system, or its graph for Graphviz or Mermaid",
         .choice = &format, .choices = format_names},
        {"text", NULL, "a summary for people", .flag = &wants_text},
        {0},
    };
    struct sf_cli cli = {
        .name = "sf-reconstruct",
        .usage = "[OPTION...] [PATH...]",
        .summary = "Work out the roles, prompts, tools and handoffs behind runs: one system for "
                   "each agent.",
        .example = "sf-reconstruct runs/ > system.json\nsf-reconstruct runs/ --format dot | dot "
                   "-Tsvg > system.svg",
        .options = table,
    };
    struct sf_err err = {0};
    int result = sf_cli_parse(&cli, argc, argv, &err);

    if (wants_text)
        format = AS_TEXT;
    cli.writes_stream = format == AS_JSON;
    model.max_examples = (size_t)max_examples;
    if (result < 0 || sf_cli_default_to_stdin(&cli, &err) < 0 ||
        observe_runs(&model, &cli, &err) < 0 ||
        print_systems(&cli, &model, &labels, (enum format)format, &err) < 0)
        result = -1;
    sf_arena_release(&model.arena);
    return sf_cli_finish(&cli, result, &err);
}
