/* Comparing a run with a baseline. sf-diff does the work; this holds its count to a limit. */
#ifndef SF_BASELINE_COMPARE_H
#define SF_BASELINE_COMPARE_H

#include "base/cli.h"
#include "json/json.h"

struct comparison {
    const struct sf_json *baseline; /* its summary */
    const char *candidate;
    int64_t max_changes;
    bool wants_text, wants_html;
};

/* Print the result, and return SF_EXIT_NO for a regression. `cli->command` goes to sf-diff. */
SF_MUST_USE int compare(const struct comparison *comparison, struct sf_cli *cli,
                        struct sf_err *err);

#endif
