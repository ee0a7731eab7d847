/* Copying valid input to stdout, so that no run that fails its checks ever arrives whole. */
#ifndef SF_VALIDATE_GATE_H
#define SF_VALIDATE_GATE_H

#include "base/cli.h"
#include "trace/run.h"

struct gate {
    struct sf_cli *cli;   /* its `writes_stream` says whether the gate is open */
    bool holds_each_line; /* any line may prove to be a run's last, and a check may then fail */
    struct sf_buf held;
    const struct sf_run *held_run;
};

void gate_pass_manifest(struct gate *gate, const struct sf_run *run);
void gate_pass_event(struct gate *gate, const struct sf_run *run, const struct sf_event *event);

/* The run has passed every check. */
void gate_pass_end(struct gate *gate, const struct sf_run *run);

/* End the stream with an error line, and copy nothing more. */
void gate_shut(struct gate *gate, const char *code);

#endif
