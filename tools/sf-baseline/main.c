/* sf-baseline: named runs to compare later ones with. */
#include "base/file.h"
#include "base/text.h"
#include "compare.h"
#include "store.h"
#include "trace/draft.h"
#include "trace/shape.h"

enum action {
    SAVE,
    LIST,
    SHOW,
    COMPARE
};

static const char *const action_names[] = {"save", "list", "show", "compare", NULL};

static const struct {
    size_t count;
    const char *description;
} action_operands[] = {
    [SAVE] = {2, "a name and a bundle"},
    [LIST] = {0, "nothing more"},
    [SHOW] = {1, "a name"},
    [COMPARE] = {2, "a name and a bundle"},
};

struct job {
    struct sf_cli *cli;
    struct store store;
    int64_t max_changes; /* -1 if not given */
    bool wants_text, wants_html;
};

static long long count_in(const struct sf_json *summary, const char *key)
{
    return sf_count_or(sf_json_get(summary, key), 0);
}

static int print_summary(const struct job *job, const struct sf_json *summary, bool is_full)
{
    struct sf_buf *out = &job->cli->out.buf;

    if (!summary)
        return -1;
    if (!job->wants_text) {
        sf_json_write_line(out, summary);
        return 0;
    }

    struct sf_str name = sf_json_get_text(summary, "name");
    struct sf_str agent = sf_json_get_text(summary, "agent_name");
    struct sf_str status = sf_json_get_text(summary, "status");
    struct sf_str run_id = sf_json_get_text(summary, "run_id");
    struct sf_str path = sf_json_get_text(summary, "path");
    sf_text_line(out,
                 "%.*s: %.*s, %.*s; %lld events, with %lld model call(s) and %lld tool call(s)",
                 SF_FMT(name), SF_FMT(agent), SF_FMT(status), count_in(summary, "events"),
                 count_in(summary, "llm_calls"), count_in(summary, "tool_calls"));
    if (is_full)
        sf_text_line(out, "  run %.*s, kept in %.*s", SF_FMT(run_id), SF_FMT(path));
    return 0;
}

/* A bad entry fails the list, but does not hide the others. */
static int list(const struct job *job, struct sf_err *err)
{
    sf_word_list names = {0};
    int status = SF_EXIT_OK;

    if (store_names(&job->store, &names, err) < 0)
        return -1;
    if (!names.count && job->wants_text)
        sf_text_line(&job->cli->out.buf, "No baselines in %s.", job->store.folder);
    SF_EACH (name, &names) {
        struct sf_err fault = {0};

        if (print_summary(job, store_find(&job->store, *name, &fault), false) < 0) {
            sf_cli_complain(job->cli, &fault);
            status = SF_EXIT_INVALID;
        }
    }
    return status;
}

static int compare_with(const struct job *job, const char *name, const char *bundle,
                        struct sf_err *err)
{
    struct comparison comparison = {
        .baseline = store_find(&job->store, name, err),
        .candidate = bundle,
        .max_changes = SF_MAX(job->max_changes, 0),
        .wants_text = job->wants_text,
        .wants_html = job->wants_html,
    };
    struct examined candidate;

    if (!comparison.baseline ||
        examine(&candidate, &job->cli->arena, bundle, job->store.warner, err) < 0)
        return -1;
    return compare(&comparison, job->cli, err);
}

static int act(const struct job *job, struct sf_err *err)
{
    struct sf_cli *cli = job->cli;
    const char *const *words = cli->operands.items;
    int action = cli->operands.count ? sf_str_index(sf_str_of(words[0]), action_names) : -1;

    if (action < 0)
        return sf_usage(err, "say what to do: save, list, show or compare");
    if (cli->operands.count != 1 + action_operands[action].count)
        return sf_usage(err, "%s takes %s", words[0], action_operands[action].description);
    if (action != COMPARE && (job->max_changes >= 0 || job->wants_html || cli->command.count))
        return sf_usage(err, "--max-changes, --html and options after -- are for compare");
    if (job->wants_text && job->wants_html)
        return sf_usage(err, "give --text or --html, not both");
    if (!job->store.folder[0])
        return sf_usage(err, "--directory is empty");

    if (action == LIST)
        return list(job, err);
    if (action == SHOW)
        return print_summary(job, store_find(&job->store, words[1], err), true);

    const char *bundle = sf_path_tidy(&cli->arena, words[2]);
    if (action == COMPARE)
        return compare_with(job, words[1], bundle, err);
    sf_draft_clean_up_on_signals();
    return print_summary(job, store_save(&job->store, words[1], bundle, err), true);
}

int main(int argc, char **argv)
{
    struct job job = {.store.folder = DEFAULT_STORE, .max_changes = -1};
    const struct sf_option table[] = {
        {"directory", "DIR", "where baselines are kept (" DEFAULT_STORE ")",
         .text = &job.store.folder},
        {"max-changes", "N", "how many steps may differ (0)", .count = &job.max_changes},
        {"text", NULL, "a report for people", .flag = &job.wants_text},
        {"html", NULL, "the comparison as a page, for a browser", .flag = &job.wants_html},
        {0},
    };
    struct sf_cli cli = {
        .name = "sf-baseline",
        .usage = "save NAME BUNDLE | list | show NAME | compare NAME BUNDLE [-- DIFF-OPTION...]",
        .summary = "Keep a good run under a name, and compare later runs with it. Status 1 means a "
                   "regression.",
        .example = "sf-baseline save checkout good.sftrace\n"
                   "sf-baseline compare checkout today.sftrace --max-changes 1 --text",
        .options = table,
        .takes_command = true,
    };
    struct sf_err err = {0};
    int result = sf_cli_parse(&cli, argc, argv, &err);

    job.cli = &cli;
    job.store.arena = &cli.arena;
    job.store.warner = sf_cli_warner(&cli);
    if (result == 0)
        result = act(&job, &err);
    if (result >= 0 && sf_output_flush(&cli.out, &err) < 0)
        result = -1;
    err.status = SF_EXIT_INVALID; /* 1 would say that there is a regression */
    return sf_cli_finish(&cli, result, &err);
}
