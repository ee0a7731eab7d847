/* Reading exports from files, folders and stdin, compressed or not. */
#ifndef SF_IMPORT_SOURCE_H
#define SF_IMPORT_SOURCE_H

#include "collector.h"

/* Set the first two, and leave the rest zero. */
struct sources {
    struct collector *collector;
    bool passes_runs; /* copy what is already a run, rather than refuse it */

    size_t passed;
    uint64_t bytes_done;
    int64_t next_progress;
    bool shows_progress;
};

SF_MUST_USE int sources_read(struct sources *sources, const sf_word_list *paths,
                             struct sf_err *err);

#endif
