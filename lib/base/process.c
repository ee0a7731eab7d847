#include "base/process.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"

const char *sf_program_folder(struct sf_arena *arena)
{
    char path[PATH_MAX];
    ssize_t len = readlink("/proc/self/exe", path, sizeof(path) - 1);

    if (len <= 0)
        return NULL;
    path[len] = '\0';
    return sf_path_folder(arena, path);
}

const char *sf_program_path(struct sf_arena *arena, const char *name)
{
    const char *folder = sf_program_folder(arena);
    const char *beside = folder ? sf_path_join(arena, folder, name) : NULL;

    return beside && access(beside, X_OK) == 0 ? beside : name;
}

static char **argv_of(struct sf_arena *arena, const sf_word_list *words)
{
    char **argv = SF_NEW_ARRAY(arena, char *, words->count + 1);

    return memcpy(argv, words->items, words->count * sizeof(*argv));
}

static int cannot_run(const char *program, int cause, struct sf_err *err)
{
    if (cause == ENOENT)
        return sf_invalid(err, "command_not_found", "cannot run %s: no such command", program);
    return sf_invalid(err, "command_failed", "cannot run %s: %s", program, strerror(cause));
}

int sf_process_exec(struct sf_arena *arena, const sf_word_list *words, struct sf_err *err)
{
    execvp(words->items[0], argv_of(arena, words));
    return cannot_run(words->items[0], errno, err);
}

pid_t sf_process_start(struct sf_arena *arena, const sf_word_list *words,
                       struct sf_child_setup setup, struct sf_err *err)
{
    const int sources[] = {setup.in, setup.out, setup.errors};
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t signals;
    pid_t child;

    posix_spawn_file_actions_init(&actions);
    for (int fd = 0; fd < (int)SF_COUNT(sources); fd++)
        if (sources[fd] > 0)
            posix_spawn_file_actions_adddup2(&actions, sources[fd], fd);

    posix_spawnattr_init(&attributes);
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes, &signals);
    sigaddset(&signals, SIGPIPE);
    sigaddset(&signals, SIGXFSZ);
    sigaddset(&signals, SIGINT);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF |
                                              (setup.has_own_group ? POSIX_SPAWN_SETPGROUP : 0));

    int cause = posix_spawnp(&child, words->items[0], &actions, &attributes, argv_of(arena, words),
                             environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return cause ? cannot_run(words->items[0], cause, err) : child;
}

int sf_process_status(int wait_status)
{
    return WIFSIGNALED(wait_status) ? 128 + WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
}

int sf_process_wait(pid_t child)
{
    int status = 0;

    while (waitpid(child, &status, 0) < 0)
        if (errno != EINTR)
            return SF_EXIT_NO;
    return sf_process_status(status);
}

void sf_allow_many_files(void)
{
    struct rlimit files;

    if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
        files.rlim_cur = files.rlim_max;
        setrlimit(RLIMIT_NOFILE, &files);
    }
}

int sf_pipe_open(int ends[2], struct sf_err *err)
{
    if (pipe2(ends, O_CLOEXEC) < 0)
        return sf_fail(err, "system_error", "cannot make a pipe: %s", strerror(errno));
    return 0;
}
