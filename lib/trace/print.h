/* Runs as a stream. */
#ifndef SF_TRACE_PRINT_H
#define SF_TRACE_PRINT_H

#include "trace/manifest.h"

/* The manifest as one line. */
void sf_print_manifest(struct sf_buf *out, const struct sf_manifest *manifest);

/* The event's record as it was read, on one line. */
void sf_print_event_source(struct sf_buf *out, const struct sf_event *event);

#endif
