#include "source.h"

#include <stdio.h>
#include <unistd.h>
#include <zlib.h>

#include "base/file.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "trace/mistaken.h"
#include "trace/read.h"
#include "json/reader.h"

/* A transcript that is a bare list of messages reaches us one message at a time. */
struct transcript {
    struct sf_arena arena;
    struct sf_json *messages;
    size_t array; /* which of the file's arrays it is */
    struct origin origin;
};

/* zlib passes on unchanged what is not gzip. */
static ssize_t read_gzip(void *source, char *bytes, size_t size, struct sf_err *err)
{
    int count = gzread(source, bytes, (unsigned)size);
    int code = Z_OK;
    const char *message = count <= 0 ? gzerror(source, &code) : "";
    const char *cause = strrchr(message, ':');

    if (code == Z_OK || code == Z_STREAM_END)
        return count;
    return sf_invalid(err, "unreadable", "cannot decompress:%s", cause ? cause + 1 : message);
}

static void show_progress(struct sources *sources, uint64_t bytes_read)
{
    char line[120];
    int64_t now = sources->next_progress ? sf_time_monotonic() : 0;

    if (!now || now < sources->next_progress)
        return;
    /* The cursor is left at the start, so that any message writes over this. */
    snprintf(line, sizeof(line), "\033[Ksf-import: %llu MB read, %zu runs\r",
             (unsigned long long)((sources->bytes_done + bytes_read) / 1000000),
             sources->collector->importer->imported);
    sf_write_all(STDERR_FILENO, sf_str_of(line));
    sources->shows_progress = true;
    sources->next_progress = now + SF_MICROS_PER_SECOND / 4;
}

static int end_transcript(struct sources *sources, struct transcript *transcript,
                          struct sf_err *err)
{
    if (!transcript->messages)
        return 0;

    struct sf_json *record = sf_json_object(&transcript->arena);
    sf_json_set(&transcript->arena, record, "messages", transcript->messages);

    int rc =
        collector_take(sources->collector, record, transcript->origin, &transcript->arena, err);
    sf_arena_release(&transcript->arena);
    transcript->messages = NULL;
    return rc;
}

static int take_record(struct sources *sources, const struct sf_json_reader *reader,
                       const struct sf_json *record, struct transcript *transcript,
                       struct sf_arena *scratch, struct sf_err *err)
{
    struct origin origin = {.path = reader->path, .line = reader->line};
    bool is_message = chat_is_message(record);

    if ((!is_message || reader->arrays != transcript->array) &&
        end_transcript(sources, transcript, err) < 0)
        return -1;
    if (sources->passes_runs && sf_is_run_record(record)) {
        sf_json_write_line(&sources->collector->importer->cli->out.buf, record);
        sources->passed++;
        return 0;
    }
    if (!is_message)
        return collector_take(sources->collector, record, origin, scratch, err);
    if (!transcript->messages) {
        *transcript = (struct transcript){.array = reader->arrays, .origin = origin};
        transcript->messages = sf_json_array(&transcript->arena);
    }
    sf_json_push(&transcript->arena, transcript->messages,
                 sf_json_copy(&transcript->arena, record));
    return 0;
}

/* A line that is not JSON is one bad record, unless nothing in its file has been JSON yet. */
static int read_records(struct sources *sources, struct sf_json_reader *reader, struct sf_err *err)
{
    struct importer *importer = sources->collector->importer;
    struct transcript transcript = {0};
    struct sf_arena scratch = {0};
    const struct sf_json *record;
    size_t faults = 0;
    int rc;

    while ((rc = sf_json_reader_next(reader, &scratch, &record, err)) != 0) {
        if (rc > 0 && (rc = take_record(sources, reader, record, &transcript, &scratch, err)) < 0)
            break;
        if (rc < 0 && (err->status != SF_EXIT_INVALID || sources->passed))
            break;
        if (rc < 0) {
            importer_skip(importer, err);
            rc = 0;
            if ((++faults > 2 && !reader->records) || !sf_json_reader_skip_line(reader))
                break;
        }
        show_progress(sources, reader->input.bytes_read);
    }
    if (rc == 0)
        rc = end_transcript(sources, &transcript, err);
    sf_arena_release(&transcript.arena);
    sf_arena_release(&scratch);
    return rc;
}

static int read_file(struct sources *sources, const char *path, struct sf_err *err)
{
    struct sf_cli *cli = sources->collector->importer->cli;
    struct sf_json_reader reader = {.parsing.repairs = true, .input.read = read_gzip};
    struct sf_warner warner = sf_cli_warner(cli);

    if (sf_json_reader_open(&reader, path, err) < 0)
        return -1;
    reader.input.source = gzdopen(dup(reader.input.fd), "rb");
    if (!reader.input.source)
        sf_memory_exhausted();

    int rc = read_records(sources, &reader, err);
    if (reader.parsing.repair_count)
        sf_warn(&warner,
                "%s: %zu value(s) that JSON does not allow were replaced: NaN by null, half a "
                "character by U+FFFD",
                reader.path, reader.parsing.repair_count);
    sources->bytes_done += reader.input.bytes_read;
    gzclose(reader.input.source);
    sf_json_reader_close(&reader);
    return rc;
}

static bool has_export_suffix(const char *path)
{
    static const char *const suffixes[] = {".json", ".jsonl", ".ndjson", ".log", ".gz"};

    for (size_t i = 0; i < SF_COUNT(suffixes); i++)
        if (sf_str_is_nocase(sf_str_of(strrchr(path, '.')), suffixes[i]))
            return true;
    return false;
}

struct findings {
    sf_word_list files;
    sf_word_list others; /* met in a folder, and no exports by their names */
};

static int find_files(struct sf_arena *arena, const char *path, int depth, struct findings *found,
                      struct sf_err *err)
{
    enum {
        DEEPEST = 32
    }; /* links may loop */
    sf_word_list entries = {0};

    if (!sf_path_is_folder(path)) {
        sf_word_list *list = !depth || has_export_suffix(path) ? &found->files : &found->others;

        SF_PUSH(arena, list, path);
        return 0;
    }
    if (!depth && sf_is_bundle_path(path))
        return sf_invalid(err, "unknown_format",
                          "expected a trace export, but %s is a bundle, which other stages "
                          "read as it is",
                          path);
    if (depth == DEEPEST || sf_is_bundle_path(path)) {
        SF_PUSH(arena, &found->others, path);
        return 0;
    }
    if (sf_folder_list(arena, path, &entries, err) < 0)
        return -1;
    SF_EACH (entry, &entries)
        if (find_files(arena, *entry, depth + 1, found, err) < 0)
            return -1;
    return 0;
}

static void warn_of_others(struct sf_cli *cli, const sf_word_list *others)
{
    enum {
        MOST_NAMED = 3
    };
    struct sf_warner warner = sf_cli_warner(cli);
    struct sf_json *names = sf_json_array(&cli->arena);

    for (size_t i = 0; i < SF_MIN(others->count, MOST_NAMED); i++)
        sf_json_push(&cli->arena, names, sf_json_cstring(&cli->arena, others->items[i]));
    if (others->count)
        sf_warn(&warner,
                "passed over %zu path%s (%s%s); in a folder only .json, .jsonl, .ndjson, .log and "
                ".gz files are "
                "read, so name any other export itself",
                others->count, sf_plural(others->count), sf_json_join(&cli->arena, names, ", "),
                others->count > MOST_NAMED ? ", ..." : "");
}

int sources_read(struct sources *sources, const sf_word_list *paths, struct sf_err *err)
{
    struct sf_arena *arena = &sources->collector->importer->cli->arena;
    struct findings found = {0};
    int rc = 0;

    if (isatty(STDERR_FILENO))
        sources->next_progress = sf_time_monotonic() + SF_MICROS_PER_SECOND / 2;
    SF_EACH (path, paths) {
        size_t before = found.files.count;

        if (find_files(arena, sf_path_tidy(arena, *path), 0, &found, err) < 0)
            return -1;
        if (found.files.count == before)
            return sf_invalid(err, "missing_file",
                              "%s holds no .json, .jsonl, .ndjson, .log or .gz file", *path);
    }
    warn_of_others(sources->collector->importer->cli, &found.others);
    for (size_t i = 0; rc == 0 && i < found.files.count; i++)
        rc = read_file(sources, found.files.items[i], err);
    if (sources->shows_progress)
        sf_write_all(STDERR_FILENO, SF_STR("\033[K"));
    return rc;
}
