/* The user's own rules: --check, --check-run and --check-file. */
#ifndef SF_VALIDATE_CHECKS_H
#define SF_VALIDATE_CHECKS_H

#include "base/warn.h"
#include "expr/expr.h"
#include "trace/issues.h"

enum check_scope {
    EACH_EVENT,
    EACH_RUN
};

struct check {
    struct sf_expr *expr;
    enum check_scope scope;
    const char *name;    /* NULL unless it came from a file */
    const char *message; /* likewise */
    bool has_answered;
};

/* Start from {0}. */
struct checks {
    struct sf_arena arena;
    SF_VEC(struct check) list;
    bool needs_whole_runs;
};

SF_MUST_USE int checks_add(struct checks *checks, enum check_scope scope, const char *source,
                           struct sf_err *err);
SF_MUST_USE int checks_add_file(struct checks *checks, const char *path, struct sf_err *err);

/* Apply the checks of one scope to `subject`: `event`, or the run's events if that is NULL. */
SF_MUST_USE int checks_apply(struct checks *checks, const struct sf_json *subject,
                             const struct sf_run *run, const struct sf_event *event,
                             struct sf_issues *issues, struct sf_err *err);

/* Warn of each check that never gave an output, since it could not have failed. */
void checks_warn_of_silence(const struct checks *checks, const struct sf_warner *warner);

void checks_release(struct checks *checks);

#endif
