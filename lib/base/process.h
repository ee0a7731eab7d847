/* Finding and starting other programs. */
#ifndef SF_BASE_PROCESS_H
#define SF_BASE_PROCESS_H

#include <sys/types.h>

#include "base/arena.h"
#include "base/err.h"

/* The folder that holds the running program, or NULL. */
const char *sf_program_folder(struct sf_arena *arena);

/* The path of `name` beside the running program if it is there, else `name`, to search PATH for. */
const char *sf_program_path(struct sf_arena *arena, const char *name);

/* Replace this process. Returns only to fail. */
SF_MUST_USE int sf_process_exec(struct sf_arena *arena, const sf_word_list *words,
                                struct sf_err *err);

struct sf_child_setup {
    int in, out, errors; /* its standard streams; 0 leaves one as ours is */
    bool has_own_group;
};

/* Start a command with default signal handling. Returns its id, or -1. */
SF_MUST_USE pid_t sf_process_start(struct sf_arena *arena, const sf_word_list *words,
                                   struct sf_child_setup setup, struct sf_err *err);

/* Wait for a child and return its status as a shell would: 128 plus the signal, if one ended it. */
int sf_process_wait(pid_t child);
int sf_process_status(int wait_status);

/* Raise the limit on open files as far as this user may. */
void sf_allow_many_files(void);

/* A pipe whose ends children do not inherit. */
SF_MUST_USE int sf_pipe_open(int ends[2], struct sf_err *err);

#endif
