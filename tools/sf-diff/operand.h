/* One side of a comparison, which may be a run or a system. */
#ifndef SF_DIFF_OPERAND_H
#define SF_DIFF_OPERAND_H

#include "base/cli.h"
#include "trace/recording.h"

struct operand {
    const struct sf_json *system; /* NULL if it is a run */
    struct sf_recording run;
};

/* `agent` chooses among several systems, and may be NULL. Release `run` even if this fails. */
SF_MUST_USE int operand_load(struct operand *operand, struct sf_cli *cli, const char *path,
                             const char *agent, struct sf_err *err);

#endif
