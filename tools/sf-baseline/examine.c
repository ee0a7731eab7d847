#include "examine.h"

#include "trace/integrity.h"
#include "trace/read.h"
#include "trace/rules.h"
#include "trace/sanitize.h"

struct examination {
    struct examined *result;
    struct sf_arena *arena;
    struct sf_issues issues;
    struct sf_integrity integrity;
    struct sf_redactor redactor;
    enum sf_run_status status_at_end; /* SF_RUNNING unless the latest event is a run_end */
};

static int open_run(void *context, struct sf_run *run, struct sf_err *err)
{
    struct examination *exam = context;

    (void)err;
    sf_integrity_start(&exam->integrity, run);
    return 0;
}

static int take_event(void *context, struct sf_run *run, struct sf_event *event,
                      struct sf_arena *scratch, struct sf_err *err)
{
    struct examination *exam = context;

    (void)err;
    sf_rules_check_event(&exam->issues, run, event);
    sf_rules_check_hashes(&exam->issues, run, event, true);
    exam->status_at_end = event->type == SF_RUN_END ? sf_event_run_status(event) : SF_RUNNING;
    exam->result->holds_secret |= sf_event_redact(event, &exam->redactor, scratch).count > 0;
    return 0;
}

static struct sf_json *summarize(struct examination *exam, const struct sf_run *run)
{
    struct sf_arena *arena = exam->arena;
    const struct sf_manifest *manifest = &run->manifest;
    struct sf_json *summary = sf_json_object(arena);

    sf_json_set(arena, summary, "agent_name", manifest->agent_name);
    sf_json_set_count(arena, summary, "events", run->event_count);
    sf_json_set_count(arena, summary, "llm_calls", run->counts[SF_LLM_REQUEST]);
    sf_json_set(arena, summary, "name", NULL);
    sf_json_set(arena, summary, "path", NULL);
    sf_json_set(arena, summary, "run_id", manifest->run_id);
    sf_json_set_cstring(arena, summary, "schema_version", SF_SCHEMA_VERSION);
    sf_json_set_cstring(arena, summary, "status", sf_run_status_names[manifest->status]);
    sf_json_set(arena, summary, "stepfork_version", manifest->environment.stepfork_version);
    sf_json_set_count(arena, summary, "tool_calls", run->counts[SF_TOOL_CALL]);
    return sf_json_edit(arena, sf_json_copy(arena, sf_redact(&exam->redactor, arena, summary)));
}

static int close_run(void *context, struct sf_run *run, struct sf_err *err)
{
    struct examination *exam = context;
    enum sf_run_status status = run->manifest.status;

    if (status == SF_RUNNING || run->counts[SF_RUN_END] != 1 || exam->status_at_end != status)
        return sf_invalid(err, "unfinished_run",
                          "the run must be finished: its last event must be its only run_end, "
                          "with the manifest's status");
    sf_rules_settle_parents(&exam->issues, run);
    sf_rules_check_count(&exam->issues, run);
    sf_rules_check_whole(&exam->issues, run, status);
    sf_integrity_finish(&exam->integrity, run, &exam->issues);
    exam->result->summary = summarize(exam, run);
    return sf_issues_fail(&exam->issues, NULL, err);
}

int examine(struct examined *result, struct sf_arena *arena, const char *path,
            struct sf_warner warner, struct sf_err *err)
{
    struct examination exam = {.result = result, .arena = arena};
    struct sf_run_handler handler = {
        .context = &exam,
        .open = open_run,
        .event = take_event,
        .close = close_run,
        .warner = warner,
        .checks_totals = true,
        .is_stepfork_strict = true,
    };

    *result = (struct examined){0};
    if (!sf_is_bundle_path(path))
        return sf_invalid(err, "invalid_path",
                          "%s is no bundle; sf hash --seal makes one from a stream", path);

    int rc = sf_read_source(path, &handler, err);
    sf_redactor_release(&exam.redactor);
    sf_arena_release(&exam.issues.arena);
    return rc < 0 ? sf_err_at(err, path, 0) : 0;
}
