/* Signals as bytes on a pipe, so that a poll loop meets them between its other work. */
#ifndef SF_SESSION_SIGNALS_H
#define SF_SESSION_SIGNALS_H

#include <stdbool.h>

#include "base/err.h"

struct sf_signal {
    int number;
    bool is_from_terminal; /* and so has reached the whole foreground group already */
};

/* Catch SIGCHLD, SIGINT, SIGTERM and SIGHUP from now on. Returns the descriptor to poll, or -1. */
SF_MUST_USE int sf_signals_catch(struct sf_err *err);

/* False when none is waiting. */
bool sf_signals_next(struct sf_signal *caught);

#endif
