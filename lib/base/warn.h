/* How library code passes on a warning, since it never writes to stderr itself. */
#ifndef SF_BASE_WARN_H
#define SF_BASE_WARN_H

#include "base/attributes.h"

/* A zero one drops warnings. */
struct sf_warner {
    void (*warn)(void *context, const char *message);
    void *context;
};

SF_PRINTF(2, 3) void sf_warn(const struct sf_warner *warner, const char *format, ...);

#endif
