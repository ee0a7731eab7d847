/* From the spans of a trace to output: choosing, building, printing, and saying what is missing. */
#ifndef SF_IMPORT_IMPORTER_H
#define SF_IMPORT_IMPORTER_H

#include "base/cli.h"
#include "builder.h"
#include "expr/expr.h"

/* Where a trace was first met. */
struct origin {
    const char *path;
    size_t line;
    const char *format;
};

/* Set the options, and leave the rest zero. */
struct importer {
    struct sf_cli *cli;
    const char *agent;
    struct sf_expr *agent_from;
    struct sf_expr *where;
    sf_word_list trace_ids;
    bool prints_report;

    size_t imported, incomplete, unselected, without_calls, bad, repeated, bad_times;
    size_t gaps[GAP_COUNT];
    struct sf_map met_ids;    /* of those in `trace_ids` */
    struct sf_map run_ids;    /* a hash of each that was printed */
    struct sf_map stray_keys; /* a few attribute keys of traces in which nothing was recognised */
};

/* A bad trace is named and counted. This fails only if an expression or stdout does. */
SF_MUST_USE int importer_take(struct importer *importer, const span_list *spans,
                              const struct origin *origin, struct sf_arena *arena,
                              struct sf_err *err);

void importer_skip(struct importer *importer, const struct sf_err *cause);

/* Print the summary. Returns the exit status, or -1 if nothing could be imported. */
SF_MUST_USE int importer_finish(const struct importer *importer, struct sf_err *err);

#endif
