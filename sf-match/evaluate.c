#include "evaluate.h"

#include "base/text.h"
#include "system/system.h"
#include "trace/call.h"
#include "trace/handoff.h"
#include "trace/read.h"
#include "trace/sanitize.h"

enum grade {
    RIGHT,
    WRONG,
    UNAVAILABLE,
    GRADE_COUNT
};

static const char *const grade_names[] = {"right", "wrong", "unavailable"};

struct score {
    size_t counts[GRADE_COUNT];
};

struct job {
    struct sf_matcher *matcher;
    struct sf_arena *arena;
    struct sf_map role_stems;
    struct sf_map tools; /* name to struct score */
    struct score total;
    size_t runs, covered_runs;
};

struct run_state {
    struct job *job;
    struct sf_redactor redactor;
    struct sf_timeline timeline;
    struct sf_call_queue calls;
    bool has_fault;
};

static enum grade grade_of(const struct sf_json *result, const struct sf_call *call,
                           struct sf_arena *scratch)
{
    const struct sf_json *failure = sf_call_failure(call, scratch);

    if (sf_match_is_miss(result))
        return UNAVAILABLE;
    if (failure || sf_json_get(result, "error"))
        return sf_json_equal(failure, sf_json_get(result, "error")) ? RIGHT : WRONG;
    return sf_same_value(call->result->output, sf_json_get(result, "response")) ? RIGHT : WRONG;
}

static int grade_call(void *context, const struct sf_call *call, struct sf_err *err)
{
    struct run_state *state = context;
    struct job *job = state->job;
    struct sf_arena scratch = {0};
    struct sf_str tool = sf_json_text(call->request->name);
    struct sf_str target = sf_handoff_target(&scratch, tool, call->request->input);
    const struct sf_json *result =
        sf_matcher_answer(job->matcher, &state->timeline, &scratch, tool,
                          sf_arguments_of(&scratch, call->request->input), err);

    if (result && sf_call_has_outcome(call) &&
        !(target.ptr && sf_map_find(&job->role_stems, target))) {
        enum grade grade = grade_of(result, call, &scratch);

        SF_MAP_ENSURE(&job->tools, job->arena, tool, struct score)->counts[grade]++;
        job->total.counts[grade]++;
        state->has_fault |= grade != RIGHT;
    }
    sf_arena_release(&scratch);
    return result ? 0 : -1;
}

static int open_run(void *job, struct sf_run *run, struct sf_err *err)
{
    struct run_state *state = run->state = SF_NEW(&run->arena, struct run_state);

    (void)err;
    *state = (struct run_state){.job = job, .calls = {.emit = grade_call, .context = state}};
    return 0;
}

static int take_event(void *job, struct sf_run *run, struct sf_event *event,
                      struct sf_arena *scratch, struct sf_err *err)
{
    struct run_state *state = run->state;

    (void)job;
    sf_event_redact(event, &state->redactor, scratch);
    return event->type == SF_LLM_REQUEST ? 0 : sf_call_queue_add(&state->calls, event, err);
}

static int close_run(void *context, struct sf_run *run, struct sf_err *err)
{
    struct job *job = context;
    struct run_state *state = run->state;
    int rc = sf_call_queue_drain(&state->calls, err);

    job->runs++;
    job->covered_runs += !state->has_fault;
    return rc;
}

static void release_run(void *job, struct sf_run *run)
{
    struct run_state *state = run->state;

    (void)job;
    sf_call_queue_release(&state->calls);
    sf_redactor_release(&state->redactor);
    sf_arena_release(&state->timeline.arena);
}

static struct sf_json *score_to_json(const struct score *score, struct sf_arena *arena)
{
    struct sf_json *object = sf_json_object(arena);

    for (int grade = 0; grade < GRADE_COUNT; grade++)
        sf_json_set_count(arena, object, grade_names[grade], score->counts[grade]);
    return object;
}

static void put_json(struct sf_buf *out, const struct job *job, const struct sf_map *tools)
{
    struct sf_json *report = score_to_json(&job->total, job->arena);
    struct sf_json *each = sf_json_object(job->arena);

    SF_EACH (tool, tools)
        sf_json_add(job->arena, each, tool->key, score_to_json(tool->value, job->arena));
    sf_json_set_count(job->arena, report, "runs", job->runs);
    sf_json_set_count(job->arena, report, "runs_covered", job->covered_runs);
    sf_json_set(job->arena, report, "tools", each);
    sf_json_write_line(out, report);
}

static void put_row(struct sf_buf *out, struct sf_str name, const struct score *score)
{
    sf_text_line(out, "%7zu %7zu %12zu  %.*s", score->counts[RIGHT], score->counts[WRONG],
                 score->counts[UNAVAILABLE], SF_FMT(name));
}

static void put_text(struct sf_buf *out, const struct job *job, const struct sf_map *tools)
{
    sf_text_line(out, "  right   wrong  unavailable");
    SF_EACH (tool, tools)
        put_row(out, tool->key, tool->value);
    put_row(out, SF_STR("(all tools)"), &job->total);
    sf_text_line(out, "%zu of %zu run%s had every call answered rightly.", job->covered_runs,
                 job->runs, sf_plural(job->runs));
}

int evaluate_runs(struct sf_matcher *matcher, struct sf_cli *cli, bool wants_text,
                  struct sf_err *err)
{
    struct job job = {.matcher = matcher, .arena = &cli->arena};
    struct sf_run_handler handler = {
        .context = &job,
        .open = open_run,
        .event = take_event,
        .close = close_run,
        .release = release_run,
        .warner = sf_cli_warner(cli),
    };

    SF_EACH_ITEM (role, sf_json_get(matcher->system, "roles"))
        sf_map_add(&job.role_stems, job.arena,
                   sf_role_stem(job.arena, sf_json_get_text(role, "role")));
    if (sf_read_source("-", &handler, err) < 0)
        return -1;
    if (!job.tools.count)
        return sf_invalid(err, "no_runs",
                          "--evaluate needs runs on stdin that have tool calls with their results");

    struct sf_map tools = sf_map_sorted(&job.tools, job.arena);
    (wants_text ? put_text : put_json)(&cli->out.buf, &job, &tools);
    return 0;
}
