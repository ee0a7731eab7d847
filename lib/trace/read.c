#include "trace/read.h"

#include <inttypes.h>
#include <sys/stat.h>

#include "base/file.h"
#include "redact/redact.h"
#include "trace/sources.h"

bool sf_is_bundle_path(const char *path)
{
    struct sf_arena arena = {0};
    bool is_bundle = sf_has_bundle_suffix(path);

    for (int file = 0; !is_bundle && file <= SF_EVENTS_FILE; file++)
        is_bundle = sf_path_exists(sf_path_join(&arena, path, sf_bundle_files[file]));
    sf_arena_release(&arena);
    return is_bundle;
}

/* Links to other folders are not followed, so the search cannot loop. */
static int find_bundles(struct sf_arena *arena, const char *folder, sf_word_list *sources,
                        struct sf_err *err)
{
    sf_word_list entries = {0};

    if (sf_folder_list(arena, folder, &entries, err) < 0)
        return -1;
    SF_EACH (entry, &entries) {
        struct stat info;

        if (sf_has_bundle_suffix(*entry))
            SF_PUSH(arena, sources, *entry);
        else if (lstat(*entry, &info) == 0 && S_ISDIR(info.st_mode) &&
                 find_bundles(arena, *entry, sources, err) < 0)
            return -1;
    }
    return 0;
}

int sf_find_sources(struct sf_arena *arena, const char *path, sf_word_list *sources,
                    struct sf_err *err)
{
    size_t before = sources->count;

    path = sf_path_tidy(arena, path);
    if (strcmp(path, "-") == 0 || sf_has_bundle_suffix(path) || !sf_path_is_folder(path) ||
        sf_is_bundle_path(path)) {
        SF_PUSH(arena, sources, path);
        return 0;
    }
    if (find_bundles(arena, path, sources, err) < 0)
        return -1;
    if (sources->count == before)
        return sf_invalid(err, "missing_file",
                          "%s holds no .sftrace bundle; name JSON Lines files one by one", path);
    return 0;
}

int sf_read_source(const char *source, const struct sf_run_handler *handler, struct sf_err *err)
{
    if (strcmp(source, "-") != 0 && (sf_has_bundle_suffix(source) || sf_path_is_folder(source)))
        return sf_read_bundle(source, handler, err);
    return sf_read_stream(source, handler, err);
}

int sf_read_runs(const sf_word_list *paths, const struct sf_run_handler *handler,
                 struct sf_err *err)
{
    struct sf_arena arena = {0};
    sf_word_list sources = {0};
    int rc = 0;

    for (size_t i = 0; rc == 0 && i < paths->count; i++)
        rc = sf_find_sources(&arena, paths->items[i], &sources, err);
    if (rc == 0) {
        struct sf_sources *reading = sf_sources_open(&sources, handler);

        for (size_t i = 0; rc == 0 && i < sources.count; i++)
            rc = sf_sources_read_next(reading, err);
        sf_sources_close(reading);
    }
    sf_arena_release(&arena);
    return rc;
}

int sf_handler_open(const struct sf_run_handler *handler, struct sf_run *run, struct sf_err *err)
{
    return handler->open ? handler->open(handler->context, run, err) : 0;
}

int sf_handler_event(const struct sf_run_handler *handler, struct sf_run *run,
                     struct sf_event *event, struct sf_arena *scratch, struct sf_err *err)
{
    sf_run_add(run, scratch, event);

    int64_t declared = sf_run_declared_count(run);
    event->is_last =
        declared > 0 ? (int64_t)run->event_count == declared : event->type == SF_RUN_END;
    if (handler->event && handler->event(handler->context, run, event, scratch, err) < 0)
        return sf_err_at(err, run->events_path, event->line);
    return handler->out ? sf_output_check(handler->out, err) : 0;
}

int sf_handler_close(const struct sf_run_handler *handler, struct sf_run *run, struct sf_err *err)
{
    int64_t declared = sf_run_declared_count(run);

    if (!handler->checks_totals && declared >= 0 && declared != (int64_t)run->event_count)
        sf_warn(&handler->warner, "%s: run %s has %zu event(s), but its manifest says %" PRId64,
                run->path, sf_show(sf_run_id(run)).text, run->event_count, declared);
    return handler->close ? handler->close(handler->context, run, err) : 0;
}

void sf_handler_release(const struct sf_run_handler *handler, struct sf_run *run)
{
    if (handler->release)
        handler->release(handler->context, run);
    sf_run_free(run);
}
