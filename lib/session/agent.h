/* The agent's process: starting it, keeping what it prints, and ending it. */
#ifndef SF_SESSION_AGENT_H
#define SF_SESSION_AGENT_H

#include <sys/types.h>

#include "session/session.h"
#include "session/signals.h"

/* Set the first two, and leave the rest zero. */
struct sf_agent {
    int copy_fd;    /* where what it prints is passed on to */
    double timeout; /* seconds; 0 for none */

    pid_t id; /* 0 once it has ended */
    int status;
    int stdout_fd; /* to poll; -1 once it has closed */
    bool has_own_group;
    const char *cut_code;
    int64_t deadline; /* on the monotonic clock; 0 for none */
    struct sf_buf printed;
    struct sf_sha256 overflow; /* of what no longer fits in `printed` */
    uint64_t overflow_size;
};

SF_MUST_USE int sf_agent_start(struct sf_agent *agent, struct sf_arena *arena,
                               const sf_word_list *command, struct sf_err *err);

/* How long poll may wait, in milliseconds, or -1. */
int sf_agent_patience(const struct sf_agent *agent);

/* For the loop to call: when `stdout_fd` is ready, for each signal, and after each wait. */
void sf_agent_read(struct sf_agent *agent);
void sf_agent_on_signal(struct sf_agent *agent, struct sf_signal caught);
void sf_agent_check_clock(struct sf_agent *agent);

/* Once it has ended: release it, and say how that was. The text lives in `arena`. */
struct sf_exit_facts sf_agent_finish(struct sf_agent *agent, struct sf_arena *arena);

#endif
