/*
 * Any whole program, with the input on its stdin. SF_FUZZ_ARGUMENTS holds its arguments, of which
 * two are special. first.json is a file that gets the input's first line instead. run.sftrace is a
 * bundle, whose files are the input's parts between form feeds. If SF_FUZZ_PRINTS_RUNS is set, what
 * it prints on success must be runs whose fingerprints fit.
 */
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/output.h"
#include "base/utf8.h"
#include "fuzz.h"
#include "trace/read.h"
#include "trace/rules.h"

/* The build gives this name to the program's main. */
int program_main(int argc, char **argv);

static void fill_file(int fd, struct sf_str bytes)
{
    REQUIRE(fd >= 0 && sf_write_all(fd, bytes) == 0 && lseek(fd, 0, SEEK_SET) == 0);
}

static void write_file(const char *path, struct sf_str bytes)
{
    unlink(path);
    if (!bytes.ptr)
        return;

    int fd = open(path, O_WRONLY | O_CREAT, 0600);
    fill_file(fd, bytes);
    close(fd);
}

static void redirect(int standard, struct sf_str bytes)
{
    int fd = memfd_create("fuzz", 0);

    fill_file(fd, bytes);
    REQUIRE(dup2(fd, standard) == standard);
    close(fd);
}

static sf_word_list lay_out(struct sf_arena *arena, struct sf_str input)
{
    struct sf_str arguments = sf_str_of(getenv("SF_FUZZ_ARGUMENTS"));
    sf_word_list words = {0};

    SF_PUSH(arena, &words, "program");
    while (arguments.len) {
        const char *word = sf_arena_copy(arena, sf_str_cut(&arguments, ' ')).ptr;

        SF_PUSH(arena, &words, word);
        if (strcmp(word, "first.json") == 0)
            write_file(word, sf_str_cut(&input, '\n'));
        if (strcmp(word, "run.sftrace") != 0)
            continue;
        mkdir(word, 0700);
        for (size_t file = 0; sf_bundle_files[file]; file++)
            write_file(sf_path_join(arena, word, sf_bundle_files[file]), sf_str_cut(&input, '\f'));
    }
    redirect(STDIN_FILENO, input);
    redirect(STDOUT_FILENO, SF_NO_STR);
    return words;
}

static int check_event(void *issues, struct sf_run *run, struct sf_event *event,
                       struct sf_arena *scratch, struct sf_err *err)
{
    (void)scratch;
    sf_rules_check_hashes(issues, run, event, false);
    return sf_issues_fail(issues, NULL, err);
}

static void check_output(struct sf_arena *arena, bool must_be_runs)
{
    struct sf_issues issues = {0};
    struct sf_run_handler handler = {.context = &issues, .event = check_event};
    struct sf_str text;
    struct sf_err err;

    REQUIRE(sf_file_read(arena, "/dev/stdout", &text, &err) == 0);
    REQUIRE(sf_utf8_find_invalid(text) == SF_NOT_FOUND);
    /* Whatever the input held, nothing printed may steer a terminal. */
    REQUIRE(!sf_str_contains(text, "\033"));
    if (must_be_runs)
        REQUIRE(sf_read_stream("/dev/stdout", &handler, &err) == 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct sf_arena arena = {0};
    sf_word_list words = lay_out(&arena, text_of(data, size));

    SF_PUSH(&arena, &words, NULL);

    int status = program_main((int)words.count - 1, (char **)words.items);
    REQUIRE(status >= SF_EXIT_OK && status <= SF_EXIT_UNSEALED);
    check_output(&arena, status == SF_EXIT_OK && getenv("SF_FUZZ_PRINTS_RUNS"));
    sf_arena_release(&arena);
    return 0;
}
