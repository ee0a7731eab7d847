/* sf-replay: hold an agent, or another run, to a recording. */
#include <unistd.h>

#include "base/file.h"
#include "session/host.h"
#include "session/trajectory.h"
#include "verdict.h"

struct job {
    struct replayer replayer;
    struct sf_host host;
    struct sf_recorder recorder;
    struct sf_session session;
    struct expectations expected;
    const char *mode;
    const char *system_path;
    const char *output_path;
    const char *trajectory_path;
    bool wants_text;
};

static int check_options(struct job *job, const struct sf_cli *cli, struct sf_err *err)
{
    struct replayer *replayer = &job->replayer;
    int mode = sf_str_index(sf_str_of(job->mode), sf_policy_names);

    if (cli->operands.count != 1 || strcmp(cli->operands.items[0], "-") == 0)
        return sf_usage(err, "name one bundle; an agent's command goes after --");
    if (mode < 0)
        return sf_usage(err,
                        "Invalid replay mode '%s'. Use frozen, live, forbidden, manual or derived",
                        job->mode);
    replayer->mode = (enum sf_policy)mode;
    if (replayer->live_tools.count && mode != SF_LIVE)
        return sf_usage(err, "--allow-live-tool needs --mode live");
    if (replayer->live_models.count && mode != SF_FROZEN && mode != SF_DERIVED)
        return sf_usage(err, "--live-llm needs --mode frozen or derived");
    if (mode != SF_DERIVED &&
        (job->system_path || replayer->derived.matcher.stubs.count || replayer->derived.raises))
        return sf_usage(err, "--system, --stub and --on-unavailable need --mode derived");
    return sf_host_check(&job->host, cli, err);
}

static int load(struct job *job, struct sf_cli *cli, struct sf_err *err)
{
    struct sf_recording *recording = &job->replayer.recording;

    if (job->output_path &&
        !(job->expected.output = sf_expected_output_load(&cli->arena, job->output_path, err)))
        return -1;
    if (job->trajectory_path &&
        !(job->expected.trajectory = sf_trajectory_load(&cli->arena, job->trajectory_path, err)))
        return -1;
    if (sf_matcher_open(&job->replayer.derived.matcher, job->system_path, err) < 0)
        return -1;
    job->expected.success |= job->expected.output != NULL;
    recording->checks_hashes = true;
    recording->warner = sf_cli_warner(cli);
    if (sf_recording_load(recording, cli->operands.items[0], err) < 0) {
        sf_cli_say(cli, "Unable to read trace.");
        return -1;
    }
    return replayer_begin(&job->replayer, err);
}

static int open_recorder(struct job *job, struct sf_cli *cli, struct sf_err *err)
{
    const char *agent =
        sf_arena_copy(&cli->arena, sf_json_text(job->replayer.recording.manifest.agent_name)).ptr;

    if (!job->recorder.target)
        return 0;
    if (sf_path_is_same(job->recorder.target, cli->operands.items[0]))
        return sf_usage(err, "-o names the recording itself, which a replay must not replace");
    job->session.recorder = &job->recorder;
    job->session.keeps_agent_name = true;
    return sf_recorder_open(&job->recorder, sf_new_run_id(&cli->arena), agent, err);
}

static int replay(struct job *job, struct sf_cli *cli, struct sf_err *err)
{
    struct replayer *replayer = &job->replayer;

    if (check_options(job, cli, err) < 0 || load(job, cli, err) < 0 ||
        open_recorder(job, cli, err) < 0)
        return -1;
    sf_redactor_learn_variables(replayer->redactor, environ);
    job->host.hides_answers = job->wants_text;
    job->session.oracle = replayer_oracle(replayer);
    job->session.input = replayer->recording.start ? replayer->recording.start->input : NULL;
    if (sf_host_run(&job->host, cli, &job->session, err) < 0)
        return -1;

    const struct sf_json *verdict = verdict_of(replayer, &job->session.ending, &job->expected);
    struct sf_str message = sf_json_get_text(verdict, "message");
    if (job->wants_text) {
        verdict_put_text(&cli->out.buf, verdict, replayer);
    } else {
        sf_json_write_line(&cli->out.buf, verdict);
        if (verdict_is_diverged(verdict))
            sf_cli_say(cli, "DIVERGED: %.*s", SF_FMT(message));
        else if (job->session.ending.has_failed)
            sf_cli_say(cli, "REPRODUCED FAILURE: %s",
                       sf_json_text(sf_json_dig(verdict, "failure.type")).ptr);
    }
    return verdict_is_diverged(verdict) ? SF_EXIT_NO : SF_EXIT_OK;
}

int main(int argc, char **argv)
{
    struct job job = {.replayer.derived.matcher = SF_MATCHER_DEFAULTS,
                      .mode = "frozen",
                      .host = {.agent_stdout = STDERR_FILENO, .purpose = "replay"}};
    const struct sf_option table[] = {
        {"mode", "MODE", "frozen (the default), live, forbidden, manual or derived",
         .text = &job.mode},
        {"allow-live-tool", "NAME|all", "in live mode, let this tool really run",
         .list = &job.replayer.live_tools},
        {"live-llm", "MODEL|all", "ask this model for real, with any input",
         .list = &job.replayer.live_models},
        {"system", "SYSTEM", "in derived mode, where further answers come from",
         .text = &job.system_path},
        SF_MATCHER_OPTIONS(&job.replayer.derived.matcher),
        {"on-unavailable", "return|raise", "tell the agent that there is no answer, or diverge",
         .choice = &job.replayer.derived.raises, .choices = sf_miss_actions},
        {"expect-output", "FILE", "the run must give this JSON, not the recorded output",
         .text = &job.output_path},
        {"expect-trajectory", "FILE", "rules about the calls that it makes",
         .text = &job.trajectory_path},
        {"expect-success", NULL, "the run must complete, even if the recorded one failed",
         .flag = &job.expected.success},
        {"output", "OUT.sftrace", "save the replayed run", 'o', .text = &job.recorder.target},
        {"overwrite", NULL, "replace that bundle if it exists",
         .flag = &job.recorder.may_overwrite},
        SF_HOST_OPTIONS(&job.host),
        {"text", NULL, "a report for people", .flag = &job.wants_text},
        {"verbose", NULL, "whole fingerprints, and every call", .flag = &job.replayer.is_verbose},
        {0},
    };
    struct sf_cli cli = {
        .name = "sf-replay",
        .usage = "BUNDLE [OPTION...] [--entrypoint MODULE:FUNCTION | -- COMMAND...]",
        .summary = "Answer an agent's tool and model calls from a recording, and say whether it "
                   "behaved the same.\n"
                   "With no agent, the calls are the events on stdin.",
        .example = "sf-replay run.sftrace --text -- python3 agent.py\nsf-replay a.sftrace < "
                   "b.sftrace/events.jsonl",
        .options = table,
        .takes_command = true,
    };
    struct sf_err err = {0};
    int result = sf_cli_parse(&cli, argc, argv, &err);

    cli.writes_stream = !job.wants_text;
    job.replayer.redactor = &job.recorder.redactor;
    if (result == 0)
        result = replay(&job, &cli, &err);
    sf_session_release(&job.session);
    sf_recorder_release(&job.recorder);
    replayer_release(&job.replayer);
    return sf_cli_finish(&cli, result, &err);
}
