/* The commands for which the driver joins two stages. */
#ifndef SF_SHORTCUTS_H
#define SF_SHORTCUTS_H

#include "base/arena.h"
#include "base/err.h"

/* If `first` is empty, `last` runs alone. */
struct pipeline {
    sf_word_list first, last;
};

/* What to run for the command `name`, given the command line of its own stage. */
struct pipeline shortcut_for(struct sf_arena *arena, const char *name, const sf_word_list *words);

/* Returns the status of the first stage that failed, or -1 if one could not start. */
SF_MUST_USE int pipeline_run(struct sf_arena *arena, const struct pipeline *pipeline,
                             struct sf_err *err);

#endif
