#include "session/family.h"

#include <dirent.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#ifdef __linux__
#include <sys/prctl.h>
#endif

#include "base/arena.h"

struct process {
    pid_t id;
    pid_t parent;
    bool is_ours;
};

typedef SF_VEC(struct process) process_list;

void sf_family_adopt_orphans(void)
{
#ifdef PR_SET_CHILD_SUBREAPER
    prctl(PR_SET_CHILD_SUBREAPER, 1);
#endif
}

/* /proc/ID/stat reads "ID (NAME) STATE PARENT ...", and NAME may hold anything. */
static bool read_process(struct sf_arena *arena, const char *id, struct process *process)
{
    FILE *file = fopen(sf_arena_printf(arena, "/proc/%s/stat", id), "re");
    char line[512] = "";

    if (!file)
        return false;

    const char *name_end = fread(line, 1, sizeof(line) - 1, file) ? strrchr(line, ')') : NULL;
    fclose(file);
    if (!name_end || strlen(name_end) < sizeof(") S 1") - 1 || name_end[2] == 'Z')
        return false;
    *process = (struct process){.id = (pid_t)strtol(id, NULL, 10),
                                .parent = (pid_t)strtol(name_end + 4, NULL, 10)};
    return true;
}

static process_list list_processes(struct sf_arena *arena)
{
    DIR *listing = opendir("/proc");
    process_list all = {0};
    struct process process;

    for (const struct dirent *entry; listing && (entry = readdir(listing));)
        if (sf_is_digit(entry->d_name[0]) && read_process(arena, entry->d_name, &process))
            SF_PUSH(arena, &all, process);
    if (listing)
        closedir(listing);
    return all;
}

static size_t signal_below(process_list *all, pid_t parent, int number)
{
    size_t count = 0;

    SF_EACH (process, all) {
        if (process->parent != parent || process->is_ours)
            continue;
        process->is_ours = true;
        kill(process->id, number);
        count += 1 + signal_below(all, process->id, number);
    }
    return count;
}

size_t sf_family_signal(pid_t agent, int number)
{
    struct sf_arena arena = {0};
    process_list all = list_processes(&arena);
    size_t count = signal_below(&all, getpid(), number);

    /* Without /proc, the agent is the only one that we know of. */
    if (!all.count && agent > 0)
        count = kill(agent, number) == 0;
    sf_arena_release(&arena);
    return count;
}
