/* sf-adapt: a reconstructed system, wired for LangGraph, CrewAI or Agno. */
#include "base/cli.h"
#include "source.h"
#include "system/system.h"

enum emit {
    EMIT_PLAN,
    EMIT_PYTHON
};

static const char *const emit_names[] = {"plan", "python", NULL};

struct job {
    struct sf_cli *cli;
    const char *agent;
    int process, emit;
    sf_word_list routers;
    sf_word_list intents[INTENT_COUNT];
    struct plan plan;
};

static int check_options(struct job *job, struct sf_err *err)
{
    sf_word_list *operands = &job->cli->operands;
    int framework =
        operands->count ? sf_str_index(sf_str_of(operands->items[0]), framework_names) : -1;

    if (framework < 0 || operands->count > 2)
        return sf_usage(err, "name langgraph, crewai or agno, and then at most one system");
    if (framework != LANGGRAPH && (job->routers.count || job->plan.is_reviewed))
        return sf_usage(err, "--router and --reviewed are for langgraph");
    if (framework == LANGGRAPH && job->process != PROCESS_UNSTATED)
        return sf_usage(err, "--process is for crewai and agno");
    for (int i = 0; i < INTENT_COUNT; i++)
        if (framework != CREWAI && job->intents[i].count)
            return sf_usage(err, "%s is for crewai", intent_names[i].option);
    job->plan.framework = framework;
    job->plan.process = job->process;

    /* Only the system is left, if it was named. */
    operands->items[0] = operands->items[operands->count - 1];
    operands->count--;
    return sf_cli_default_to_stdin(job->cli, err);
}

static int unknown_role(const struct plan *plan, const char *option, struct sf_str name,
                        struct sf_err *err)
{
    return sf_usage(err, "%s: the system has no role '%.*s'; it has: %s", option, SF_FMT(name),
                    list_of(&plan->team.roles, plan->arena));
}

static int assign_intent(struct plan *plan, enum intent intent, const char *word,
                         struct sf_err *err)
{
    const char *option = intent_names[intent].option;
    const char *first = strchr(word, '=');

    if (!first)
        return sf_usage(err, "%s takes ROLE=TEXT", option);
    /* A role's name may hold the sign too. */
    for (const char *sign = first; sign; sign = strchr(sign + 1, '=')) {
        struct role *role =
            team_find(&plan->team, (struct sf_str){word, (size_t)(sign - word)}, plan->arena);

        if (role) {
            role->intent[intent] = sign + 1;
            return 0;
        }
    }
    return unknown_role(plan, option, (struct sf_str){word, (size_t)(first - word)}, err);
}

static int assign_options(struct job *job, struct sf_err *err)
{
    SF_EACH (name, &job->routers) {
        struct role *role = team_find(&job->plan.team, sf_str_of(*name), job->plan.arena);

        if (!role)
            return unknown_role(&job->plan, "--router", sf_str_of(*name), err);
        role->has_router = true;
    }
    for (int i = 0; i < INTENT_COUNT; i++)
        SF_EACH (word, &job->intents[i])
            if (assign_intent(&job->plan, i, *word, err) < 0)
                return -1;
    return 0;
}

static int adapt(struct job *job, struct sf_err *err)
{
    struct sf_cli *cli = job->cli;
    struct plan *plan = &job->plan;

    if (check_options(job, err) < 0)
        return -1;
    plan->system = sf_system_load(plan->arena, cli->operands.items[0], job->agent, err);
    if (!plan->system || team_read(&plan->team, plan->system, plan->arena, err) < 0)
        return -1;
    /* With no roles at all, the refusal says more than a complaint about one of them. */
    if (plan->team.entry && assign_options(job, err) < 0)
        return -1;
    if (!plan_make(plan)) {
        sf_json_write_line(&cli->out.buf, plan->refusal);
        sf_cli_say(cli, "%.*s", SF_FMT(sf_json_get_text(plan->refusal, "message")));
        return SF_EXIT_NO;
    }
    if (job->emit == EMIT_PLAN) {
        sf_json_write_line(&cli->out.buf, plan->record);
        return 0;
    }
    SF_EACH_ITEM (warning, plan->warnings)
        sf_cli_say(cli, "warning: %.*s", SF_FMT(sf_json_text(warning)));
    source_write(&cli->out.buf, plan);
    return 0;
}

int main(int argc, char **argv)
{
    struct job job = {.process = PROCESS_UNSTATED};
    const struct sf_option table[] = {
        {"agent", "NAME", "choose among several systems", .text = &job.agent},
        {"emit", "plan|python", "a line of JSON (the default), or a module", .choice = &job.emit,
         .choices = emit_names},
        {"router", "ROLE", "langgraph: a path function chooses what follows this role",
         .list = &job.routers},
        {"reviewed", NULL, "langgraph: wire an unclassified graph as it is",
         .flag = &job.plan.is_reviewed},
        {"process", "sequential|hierarchical", "crewai, agno: how the roles work together",
         .choice = &job.process, .choices = process_names},
        {"goal", "ROLE=TEXT", "crewai: the role's goal", .list = &job.intents[GOAL]},
        {"task", "ROLE=TEXT", "crewai: the description of its task",
         .list = &job.intents[DESCRIPTION]},
        {"expected-output", "ROLE=TEXT", "crewai: what that task should give",
         .list = &job.intents[EXPECTED_OUTPUT]},
        {0},
    };
    struct sf_cli cli = {
        .name = "sf-adapt",
        .usage = "langgraph|crewai|agno [SYSTEM] [OPTION...]",
        .summary = "Wire a reconstructed system for an agent framework, or say what is missing.",
        .example = "sf-adapt langgraph system.json --router supervisor --emit python > twin.py",
        .options = table,
    };
    struct sf_err err = {0};

    job.cli = &cli;
    job.plan.arena = &cli.arena;
    return sf_cli_finish(&cli, sf_cli_parse(&cli, argc, argv, &err) < 0 ? -1 : adapt(&job, &err),
                         &err);
}
