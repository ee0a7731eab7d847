/* sf-diff: how two runs differ. */
#include "base/cli.h"
#include "runs.h"

struct job {
    struct sf_cli *cli;
    bool wants_text;
    struct sf_recording runs[2];
};

static int report_unreadable(const struct job *job, const struct sf_err *err)
{
    struct sf_arena *arena = &job->cli->arena;
    struct sf_json *line = sf_json_object(arena);

    sf_json_set_cstring(arena, line, "error", "unreadable_trace");
    sf_json_set_cstring(arena, line, "message",
                        err->path[0] ? sf_arena_printf(arena, "%s: %s", err->path, err->message)
                                     : err->message);
    if (!job->wants_text)
        sf_json_write_line(&job->cli->out.buf, line);
    sf_cli_say(job->cli, "Unable to read trace.");
    sf_cli_complain(job->cli, err);
    return SF_EXIT_INVALID; /* 1 would say that they differ */
}

static int print_report(const struct job *job, const struct sf_json *report,
                        void (*put_text)(struct sf_buf *, const struct sf_json *,
                                         struct sf_arena *))
{
    if (job->wants_text)
        put_text(&job->cli->out.buf, report, &job->cli->arena);
    else
        sf_json_write_line(&job->cli->out.buf, report);
    return sf_json_is_true(sf_json_get(report, "equivalent")) ? SF_EXIT_OK : SF_EXIT_NO;
}

static int compare_runs(struct job *job, struct sf_err *err)
{
    for (size_t side = 0; side < 2; side++) {
        job->runs[side] = (struct sf_recording){.redacts = true, .warner = sf_cli_warner(job->cli)};
        if (sf_recording_load(&job->runs[side], job->cli->operands.items[side], err) < 0)
            return report_unreadable(job, err);
    }
    return print_report(job, diff_runs(&job->runs[0], &job->runs[1], &job->cli->arena),
                        diff_runs_put_text);
}

int main(int argc, char **argv)
{
    struct job job = {0};
    const struct sf_option table[] = {
        {"text", NULL, "a report for people", .flag = &job.wants_text},
        {0},
    };
    struct sf_cli cli = {
        .name = "sf-diff",
        .usage = "BASELINE CANDIDATE [OPTION...]",
        .summary = "Compare what two runs did, with their steps lined up by content. Status 1 "
                   "means that they differ.",
        .example = "sf-diff --text before.sftrace after.sftrace",
        .options = table,
    };
    struct sf_err err = {0};
    int result = sf_cli_parse(&cli, argc, argv, &err);

    job.cli = &cli;
    if (result == 0)
        result = cli.operands.count == 2 ? compare_runs(&job, &err)
                                         : sf_usage(&err, "name two things to compare");
    sf_recording_release(&job.runs[0]);
    sf_recording_release(&job.runs[1]);
    return sf_cli_finish(&cli, result, &err);
}
