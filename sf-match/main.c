/* sf-match: answer tool calls from a system's history. */
#include "base/cli.h"
#include "explain.h"
#include "match/matcher.h"
#include "redact/redact.h"
#include "system/system.h"
#include "trace/manifest.h"
#include "trace/mistaken.h"
#include "json/reader.h"

static const char *const miss_actions[] = {"return", "raise", NULL};

struct job {
    struct sf_cli *cli;
    struct sf_matcher matcher;
    struct sf_redactor redactor;
    int raises;
    bool wants_text;
};

static int answer(struct job *job, const struct sf_json *record, struct sf_arena *scratch,
                  struct sf_err *err)
{
    int type = sf_word_or(sf_json_get(record, "type"), sf_event_type_names, -1);
    struct sf_str tool = sf_json_get_text(record, type == SF_TOOL_CALL ? "name" : "tool_name");
    const struct sf_json *input = sf_json_get(record, type == SF_TOOL_CALL ? "input" : "arguments");

    if (sf_is_manifest(record) || (type >= 0 && type != SF_TOOL_CALL))
        return 0;
    if (!tool.len || !input)
        return sf_invalid(
            err, "invalid_call",
            "expected {\"tool_name\",\"arguments\"} or a tool_call event, but this is %s",
            sf_describe_record(record));

    const struct sf_json *arguments =
        sf_redact(&job->redactor, scratch, sf_arguments_of(scratch, input));
    const struct sf_json *result = sf_matcher_answer(&job->matcher, scratch, tool, arguments);
    struct sf_str reason = sf_json_get_text(result, "reason");

    if (job->wants_text)
        explain_result(&job->cli->out.buf, result, scratch);
    else
        sf_json_write_line(&job->cli->out.buf, result);
    if (job->raises && sf_match_is_miss(result))
        return sf_fail(err, "tool_call_unavailable",
                       "tool call to '%s' has no replayable match \u2014 %.*s", sf_show(tool).text,
                       SF_FMT(reason));
    return 0;
}

static int answer_all(struct job *job, struct sf_err *err)
{
    struct sf_json_reader reader = {.input.flush = &job->cli->out};
    struct sf_arena scratch = {0};
    const struct sf_json *record;
    int rc;

    if (sf_json_reader_open(&reader, "-", err) < 0)
        return -1;
    while ((rc = sf_json_reader_next(&reader, &scratch, &record, err)) > 0) {
        if (answer(job, record, &scratch, err) < 0) {
            rc = sf_err_at(err, reader.path, reader.line);
            break;
        }
    }
    sf_json_reader_close(&reader);
    sf_arena_release(&scratch);
    return rc;
}

int main(int argc, char **argv)
{
    struct job job = {.matcher.threshold = 0.5};
    const char *agent = NULL;
    bool is_unguarded = false;
    const struct sf_option table[] = {
        {"agent", "NAME", "which system, if the file holds several", .text = &agent},
        {"threshold", "0.5", "the least similarity that may be answered",
         .number = &job.matcher.threshold},
        {"on-unavailable", "return|raise", "report a miss and go on, or stop with status 1",
         .choice = &job.raises, .choices = miss_actions},
        {"no-guard", NULL, "answer by similarity alone", .flag = &is_unguarded},
        {"text", NULL, "explain each decision, for people", .flag = &job.wants_text},
        {0},
    };
    struct sf_cli cli = {
        .name = "sf-match",
        .usage = "SYSTEM [OPTION...] < CALLS",
        .summary = "Answer each tool call on stdin from the examples in a system.",
        .example =
            "echo '{\"tool_name\":\"lookup_invoice\",\"arguments\":{\"invoice_id\":\"inv_1001\"}}' "
            "|\n  sf-match system.json",
        .options = table,
    };
    struct sf_err err = {0};
    int result = sf_cli_parse(&cli, argc, argv, &err);

    job.cli = &cli;
    cli.writes_stream = !job.wants_text;
    if (result == 0 && cli.operands.count != 1)
        result = sf_usage(&err, "name one system file");
    if (result == 0) {
        job.matcher.system = sf_system_load(&job.matcher.arena, cli.operands.items[0], agent, &err);
        result = job.matcher.system ? answer_all(&job, &err) : -1;
    }
    sf_redactor_release(&job.redactor);
    sf_arena_release(&job.matcher.arena);
    return sf_cli_finish(&cli, result, &err);
}
