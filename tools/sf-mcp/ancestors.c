#include "ancestors.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"

/* Absent if it cannot be read. */
static struct sf_str read_process_file(struct sf_arena *arena, long process, const char *name)
{
    const char *path = sf_arena_printf(arena, "/proc/%ld/%s", process, name);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    struct sf_str text;
    struct sf_err ignored;

    if (fd < 0 || sf_file_drain(arena, fd, path, true, &text, &ignored) < 0)
        return SF_NO_STR;
    return text;
}

/* What follows `prefix` in the first entry that starts with it, or NULL. */
static const char *find_entry(struct sf_arena *arena, struct sf_str entries, char separator,
                              const char *prefix)
{
    while (entries.len) {
        struct sf_str entry = sf_str_cut(&entries, separator);

        if (sf_str_skip(&entry, prefix))
            return sf_arena_copy(arena, entry).ptr;
    }
    return NULL;
}

static long parent_of(struct sf_arena *arena, long process)
{
    const char *parent =
        find_entry(arena, read_process_file(arena, process, "status"), '\n', "PPid:");

    return parent ? strtol(parent, NULL, 10) : 0;
}

struct session_address find_session(struct sf_arena *arena)
{
    struct session_address found = {getenv("SF_SOCKET"), getenv("SF_PARENT")};

    for (long process = getppid(); !found.socket && process > 0;
         process = parent_of(arena, process)) {
        struct sf_str variables = read_process_file(arena, process, "environ");

        found.socket = find_entry(arena, variables, '\0', "SF_SOCKET=");
        if (found.socket && !found.parent)
            found.parent = find_entry(arena, variables, '\0', "SF_PARENT=");
    }
    return found;
}
