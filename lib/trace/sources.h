/* Reading a list of sources in turn, while other threads load the small bundles that come next. */
#ifndef SF_TRACE_SOURCES_H
#define SF_TRACE_SOURCES_H

#include "trace/read.h"

struct sf_sources;

/* `paths` come from sf_find_sources. They and `handler` must outlive the result. */
SF_NEVER_NULL struct sf_sources *sf_sources_open(const sf_word_list *paths,
                                                 const struct sf_run_handler *handler);

/* Like sf_read_source, for the next path. There must be one. */
SF_MUST_USE int sf_sources_read_next(struct sf_sources *sources, struct sf_err *err);

void sf_sources_close(struct sf_sources *sources);

#endif
