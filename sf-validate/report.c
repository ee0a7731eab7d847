#include "report.h"

#include "base/text.h"
#include "redact/redact.h"

/* Unreadable input outranks a missing seal, which outranks any other issue. */
static enum sf_exit worse(enum sf_exit a, enum sf_exit b)
{
    return a == SF_EXIT_INVALID || b == SF_EXIT_INVALID ? SF_EXIT_INVALID : SF_MAX(a, b);
}

static const struct sf_json *issue_to_json(const struct sf_issue *issue, struct sf_arena *arena)
{
    struct sf_json *line = sf_json_object(arena);

    sf_json_set_cstring(arena, line, "code", issue->code);
    sf_json_set_cstring(arena, line, "message", issue->message);
    sf_json_set_cstring(arena, line, "path", issue->path);
    sf_json_set(arena, line, "line", issue->line ? sf_json_int(arena, (int64_t)issue->line) : NULL);
    sf_json_set_cstring(arena, line, "event_id", issue->event_id);
    sf_json_set(arena, line, "step", issue->event_id ? sf_json_int(arena, issue->step) : NULL);
    return line;
}

/* "path:line: ", or nothing if the message has said it. */
static const char *place_of(const struct sf_issue *issue, struct sf_arena *arena)
{
    if (!issue->path || (!issue->line && strcmp(issue->code, "missing_file") == 0))
        return "";
    return issue->line ? sf_arena_printf(arena, "%s:%zu: ", issue->path, issue->line)
                       : sf_arena_printf(arena, "%s: ", issue->path);
}

void report_issue(struct report *report, const struct sf_issue *issue)
{
    struct sf_buf *out = &report->cli->out.buf;
    struct sf_arena arena = {0};

    report->issues++;
    report->status = worse(report->status, issue->status);
    if (report->form == REPORT_AS_JSON) {
        sf_json_write_line(out, issue_to_json(issue, &arena));
    } else if (report->form == REPORT_AS_TEXT) {
        sf_text_line(out, "\u2717 %s", issue->code);
        sf_text_line(out, "    %s%s", place_of(issue, &arena), issue->message);
        if (issue->event_id)
            sf_text_line(out, "    event %s, step %lld", issue->event_id, (long long)issue->step);
    } else {
        sf_cli_say(report->cli, "%s%s [%s]", place_of(issue, &arena), issue->message, issue->code);
    }
    sf_arena_release(&arena);
}

void report_fault(struct report *report, const char *source, const struct sf_err *fault)
{
    struct sf_issue issue = {
        .code = fault->code,
        .message = fault->message,
        .status = fault->status,
        .path = fault->path[0] ? fault->path : source,
        .line = fault->line,
    };

    report_issue(report, &issue);
}

static void put_run_text(const struct report *report, const struct sf_run *run, bool is_valid)
{
    const char *verified = "";

    if (is_valid && report->verifies_signatures)
        verified = ", integrity and signature verified";
    else if (is_valid && report->verifies_integrity)
        verified = run->is_bundle ? ", integrity verified" : ", fingerprints verified";
    sf_text_line(&report->cli->out.buf, "%s %s: run %s, %zu event%s%s",
                 is_valid ? "\u2713 valid  " : "\u2717 INVALID", run->path,
                 sf_show(sf_run_id(run)).text, run->event_count, sf_plural(run->event_count),
                 verified);
}

void report_run(struct report *report, const char *path, const struct sf_run *run, bool is_valid)
{
    struct sf_arena arena = {0};

    report->runs++;
    if (report->form == REPORT_AS_TEXT && run)
        put_run_text(report, run, is_valid);
    if (report->form != REPORT_AS_JSON)
        return;

    struct sf_json *line = sf_json_object(&arena);
    sf_json_set_cstring(&arena, line, "path", path);
    sf_json_set_cstring(&arena, line, "run_id", run ? sf_show(sf_run_id(run)).text : NULL);
    sf_json_set(&arena, line, "valid", sf_json_bool(is_valid));
    sf_json_set_count(&arena, line, "events", run ? run->event_count : 0);
    sf_json_write_line(&report->cli->out.buf, line);
    sf_arena_release(&arena);
}

void report_summary(const struct report *report)
{
    if (report->form == REPORT_AS_JSON)
        return;
    if (report->form == REPORT_ON_STDERR && report->issues)
        sf_cli_say(report->cli, "Validation failed: %zu issue%s.", report->issues,
                   sf_plural(report->issues));
    else if (report->issues)
        sf_text_line(&report->cli->out.buf, "Validation failed: %zu issue%s.", report->issues,
                     sf_plural(report->issues));
    else if (report->form == REPORT_AS_TEXT)
        sf_text_line(&report->cli->out.buf, "Validation passed.");
}
