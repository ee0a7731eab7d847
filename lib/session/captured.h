/* Running a program with its output kept aside, for the stages that run many replays. */
#ifndef SF_SESSION_CAPTURED_H
#define SF_SESSION_CAPTURED_H

#include <stdio.h>
#include <sys/types.h>

#include "json/json.h"

struct sf_captured {
    pid_t id; /* also that of its process group */
    FILE *out, *errors;
};

/* It reads nothing, and gets no signal from the terminal. */
SF_MUST_USE int sf_captured_start(struct sf_captured *child, struct sf_arena *arena,
                                  const sf_word_list *command, struct sf_err *err);

struct sf_capture {
    int status;                   /* as a shell gives it */
    const struct sf_json *record; /* the last line of its stdout, if that is JSON */
    struct sf_str log;            /* the end of its stderr, redacted */
};

/* Once waitpid has given its `wait_status`: release it, and return what it left, in `arena`. */
struct sf_capture sf_captured_finish(struct sf_captured *child, int wait_status,
                                     struct sf_arena *arena);

#endif
