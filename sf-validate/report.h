/* Where findings go: to stderr behind the gate, or to stdout as JSON Lines or as text. */
#ifndef SF_VALIDATE_REPORT_H
#define SF_VALIDATE_REPORT_H

#include "base/cli.h"
#include "trace/issues.h"

enum report_form {
    REPORT_ON_STDERR,
    REPORT_AS_JSON,
    REPORT_AS_TEXT
};

struct report {
    struct sf_cli *cli;
    enum report_form form;
    bool verifies_integrity;
    bool verifies_signatures;
    size_t runs;
    size_t issues;
    enum sf_exit status;
};

void report_issue(struct report *report, const struct sf_issue *issue);

/* A fault that ended the reading of `source`. */
void report_fault(struct report *report, const char *source, const struct sf_err *fault);

/* After its issues. `run` is NULL for a bundle whose manifest could not be read. */
void report_run(struct report *report, const char *path, const struct sf_run *run, bool is_valid);

void report_summary(const struct report *report);

#endif
