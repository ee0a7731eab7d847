/* JSON Lines of events, parsed in batches on several threads and handed on in order. */
#ifndef SF_TRACE_LINES_H
#define SF_TRACE_LINES_H

#include "base/input.h"
#include "trace/read.h"

/* Below this size, a file is not worth starting threads for. */
enum {
    SF_WORTH_THREADS = 512 * 1024
};

struct sf_lines {
    struct sf_input *in; /* its `read` is called on any thread, so it must have no `flush` */
    const struct sf_run_handler *handler;
    int64_t jobs;
    bool is_stream; /* manifests may come too, and only LF ends a line */
    bool refuses_blank_lines;
    /* Takes each event, with its `text` and `line`. Of a manifest, only those and `record` are set.
     */
    int (*take)(void *context, struct sf_event *event, struct sf_err *err);
    void *context;

    size_t count; /* of the lines passed; set it to those before the first */
    /* Of the line at which reading stopped, if that was no event. */
    struct sf_bad_line {
        uint64_t offset; /* on the scale of the input's `bytes_read` */
        bool is_cut_off; /* it has no newline, and is no JSON */
    } bad_line;
};

enum sf_lines_end {
    SF_LINES_REFUSED = -1, /* `take` failed */
    SF_LINES_ALL_READ,
    SF_LINES_BAD_LINE, /* `err` says why, but not where */
};

/* Afterwards the input may have been read beyond the line at which this stopped. */
SF_MUST_USE enum sf_lines_end sf_lines_read(struct sf_lines *lines, struct sf_err *err);

#endif
