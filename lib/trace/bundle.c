#include "trace/bundle.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/input.h"

const char *const sf_bundle_files[] = {"manifest.json", "events.jsonl", "redactions.json",
                                       "integrity.json", NULL};

bool sf_has_bundle_suffix(const char *path)
{
    return sf_str_ends(sf_str_of(path), SF_BUNDLE_SUFFIX);
}

int sf_bundle_open_file(const char *path, struct sf_err *err)
{
    /* Without O_NONBLOCK, opening a FIFO would wait for a writer. */
    int fd = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    struct stat info;

    if (fd < 0 && errno == ENOENT)
        return sf_invalid(err, "missing_file", "missing required file: %s", path);
    if (fd < 0 && errno != ELOOP)
        return sf_invalid(err, "unreadable", "cannot open %s: %s", path, strerror(errno));
    if (fd >= 0 && fstat(fd, &info) == 0 && S_ISREG(info.st_mode))
        return fd;
    if (fd >= 0)
        close(fd);
    return sf_invalid(err, "missing_file", "%s is %s; a bundle may hold only plain files", path,
                      fd < 0 ? "a symbolic link" : "not a regular file");
}

const struct sf_json *sf_bundle_read_json(struct sf_arena *arena, const char *path, bool is_exact,
                                          struct sf_err *err)
{
    struct sf_input in = {.fd = sf_bundle_open_file(path, err), .is_exact = is_exact};
    const struct sf_json *value = NULL;

    if (in.fd < 0)
        return NULL;
    if (sf_input_read_all(&in, err) == 0)
        value = sf_json_parse(arena, sf_arena_copy(arena, sf_input_window(&in)), err);
    if (!value)
        sf_err_at(err, path, err->line);
    close(in.fd);
    sf_input_release(&in);
    return value;
}
