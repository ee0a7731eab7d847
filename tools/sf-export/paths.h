/* The names and paths by which a test finds things wherever its project is checked out. */
#ifndef SF_EXPORT_PATHS_H
#define SF_EXPORT_PATHS_H

#include "base/arena.h"

/* The way from `folder` to `target`; both must exist. NULL if one cannot be resolved. */
const char *path_between(struct sf_arena *arena, const char *folder, const char *target);

/* A bundle's name without its suffix, as part of an identifier. */
const char *test_name_of(struct sf_arena *arena, const char *bundle);

#endif
