/* What redaction changed, in the form and order that a bundle lists it. */
#ifndef SF_REDACT_FINDINGS_H
#define SF_REDACT_FINDINGS_H

#include "redact/redact.h"

struct sf_finding {
    struct sf_str path; /* a JSON Pointer */
    const char *reason; /* "sensitive_key" or "credential_pattern" */
};

typedef SF_VEC(struct sf_finding) sf_finding_list;

/* Append, depth first with keys sorted, each place where `after` was redacted from `before`. */
void sf_findings_collect(sf_finding_list *findings, struct sf_arena *arena,
                         enum sf_redact_level level, const struct sf_json *before,
                         const struct sf_json *after);

/* The reason for a path that an event lists, when the value it had is gone. */
const char *sf_finding_reason(struct sf_str path);

#endif
