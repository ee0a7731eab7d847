#include "session/captured.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/process.h"
#include "base/utf8.h"
#include "redact/redact.h"

enum {
    MOST_OUTPUT = 64 * 1024 * 1024,
    MOST_LOG = 64 * 1024
};

static FILE *open_temporary(void)
{
    FILE *file = tmpfile();

    if (file)
        fcntl(fileno(file), F_SETFD, FD_CLOEXEC);
    return file;
}

static void close_files(struct sf_captured *child)
{
    if (child->out)
        fclose(child->out);
    if (child->errors)
        fclose(child->errors);
    *child = (struct sf_captured){0};
}

int sf_captured_start(struct sf_captured *child, struct sf_arena *arena,
                      const sf_word_list *command, struct sf_err *err)
{
    int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);

    *child = (struct sf_captured){.id = -1, .out = open_temporary(), .errors = open_temporary()};
    if (child->out && child->errors && nothing >= 0)
        child->id = sf_process_start(
            arena, command,
            (struct sf_child_setup){nothing, fileno(child->out), fileno(child->errors), true}, err);
    else
        sf_err_set(err, SF_EXIT_NO, "write_failed", "cannot make a temporary file: %s",
                   strerror(errno));
    if (nothing >= 0)
        close(nothing);
    if (child->id > 0)
        return 0;
    close_files(child);
    return -1;
}

/* Whole lines only, since a secret that is cut in two would not be known for one. */
static struct sf_str read_end(FILE *file, off_t most, struct sf_arena *arena)
{
    off_t size = SF_MAX(lseek(fileno(file), 0, SEEK_END), 0);
    size_t wanted = (size_t)SF_MIN(size, most);
    char *bytes = sf_arena_alloc(arena, wanted + 1);
    ssize_t count = pread(fileno(file), bytes, wanted, size - (off_t)wanted);
    struct sf_str text = {bytes, (size_t)SF_MAX(count, 0)};

    if (size > most)
        sf_str_cut(&text, '\n');
    return sf_str_trim(sf_str_or(text, SF_STR("")));
}

struct sf_capture sf_captured_finish(struct sf_captured *child, int wait_status,
                                     struct sf_arena *arena)
{
    struct sf_str out = read_end(child->out, MOST_OUTPUT, arena);
    struct sf_str log = sf_utf8_repair(arena, read_end(child->errors, MOST_LOG, arena));
    struct sf_redactor redactor = {0};
    struct sf_str last = out;

    while (out.ptr)
        last = sf_str_cut(&out, '\n');
    sf_redactor_learn_variables(&redactor, environ);
    log = sf_redact_text(&redactor, arena, log);
    sf_redactor_release(&redactor);
    close_files(child);
    return (struct sf_capture){sf_process_status(wait_status), sf_json_parse(arena, last, NULL),
                               log};
}
