/* sf-cat: print runs as one stream. */
#include "base/cli.h"
#include "trace/print.h"
#include "trace/read.h"

static int print_manifest(void *out, struct sf_run *run, struct sf_err *err)
{
    (void)err;
    if (run->has_manifest)
        sf_print_manifest(out, &run->manifest);
    return 0;
}

static int print_event(void *out, struct sf_run *run, struct sf_event *event,
                       struct sf_arena *scratch, struct sf_err *err)
{
    (void)run;
    (void)scratch;
    (void)err;
    sf_print_event_source(out, event);
    return 0;
}

int main(int argc, char **argv)
{
    struct sf_cli cli = {
        .name = "sf-cat",
        .usage = "[PATH...]",
        .summary = "Print bundles as one stream: each run's manifest on one line, then its events "
                   "as stored.",
        .example = "sf-cat runs/ | jq -c 'select(.type == \"tool_call\") | .name'",
        .options = (const struct sf_option[]){{0}},
    };
    struct sf_run_handler handler = {
        .context = &cli.out.buf,
        .open = print_manifest,
        .event = print_event,
        .out = &cli.out,
        .warner = sf_cli_warner(&cli),
    };
    struct sf_err err = {0};
    int result = -1;

    cli.writes_stream = true;
    if (sf_cli_parse(&cli, argc, argv, &err) == 0 && sf_cli_default_to_stdin(&cli, &err) == 0)
        result = sf_read_runs(&cli.operands, &handler, &err);
    return sf_cli_finish(&cli, result, &err);
}
