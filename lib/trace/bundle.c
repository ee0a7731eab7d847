#include "trace/bundle.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/input.h"

const char *const sf_bundle_files[] = {"manifest.json",          "events.jsonl",
                                       "redactions.json",        "integrity.json",
                                       "integrity.json.minisig", NULL};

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

int sf_bundle_read_file(struct sf_arena *arena, const char *path, bool is_exact,
                        struct sf_str *text, struct sf_err *err)
{
    struct sf_input in = {.fd = sf_bundle_open_file(path, err), .is_exact = is_exact};

    if (in.fd < 0)
        return -1;

    int rc = sf_input_read_all(&in, err);
    if (rc == 0)
        *text = sf_arena_copy(arena, sf_input_window(&in));
    close(in.fd);
    sf_input_release(&in);
    return rc < 0 ? sf_err_at(err, path, 0) : 0;
}

bool sf_bundle_has_file(const char *bundle, enum sf_bundle_file file)
{
    struct sf_arena arena = {0};
    bool has_file = sf_path_exists(sf_path_join(&arena, bundle, sf_bundle_files[file]));

    sf_arena_release(&arena);
    return has_file;
}

const struct sf_json *sf_bundle_read_json(struct sf_arena *arena, const char *path, bool is_exact,
                                          struct sf_err *err)
{
    struct sf_str text = SF_NO_STR;

    if (sf_bundle_read_file(arena, path, is_exact, &text, err) < 0)
        return NULL;

    const struct sf_json *value = sf_json_parse(arena, text, err);
    if (!value)
        sf_err_at(err, path, err->line);
    return value;
}
