#include "trace/sources.h"

#include "base/pool.h"

enum {
    GROUP_SIZE = 16
};

struct group {
    size_t first, end; /* among the paths */
    struct sf_arena arena;
    struct sf_bundle_files files[GROUP_SIZE];
};

struct sf_sources {
    const sf_word_list *paths;
    const struct sf_run_handler *handler;
    size_t grouped; /* how many paths have been given to groups */
    size_t next;
    const struct group *group; /* the one being read */
    struct sf_pool pool;
    struct group groups[SF_POOL_SLOTS];
};

static bool choose_group(void *context, size_t slot)
{
    struct sf_sources *sources = context;
    struct group *group = &sources->groups[slot];

    group->first = sources->grouped;
    group->end = sources->grouped = SF_MIN(group->first + GROUP_SIZE, sources->paths->count);
    return group->end < sources->paths->count;
}

static void load_group(void *context, size_t slot)
{
    struct sf_sources *sources = context;
    struct group *group = &sources->groups[slot];

    sf_arena_reset(&group->arena);
    for (size_t i = group->first; i < group->end; i++)
        group->files[i - group->first] =
            sf_bundle_load_if_small(&group->arena, sources->paths->items[i]);
}

struct sf_sources *sf_sources_open(const sf_word_list *paths, const struct sf_run_handler *handler)
{
    struct sf_sources *sources = sf_memory_zeroed(1, sizeof(*sources));

    sources->paths = paths;
    sources->handler = handler;
    sources->pool = (struct sf_pool){.fill = choose_group, .work = load_group, .context = sources};
    /* The groups are the same for any number of threads, but when each is loaded is not. */
    sf_pool_start(&sources->pool,
                  paths->count > GROUP_SIZE && !handler->may_change_sources ? handler->jobs : 1);
    return sources;
}

int sf_sources_read_next(struct sf_sources *sources, struct sf_err *err)
{
    size_t at = sources->next++;
    const char *path = sources->paths->items[at];

    if (at % GROUP_SIZE == 0)
        sources->group = &sources->groups[sf_pool_next(&sources->pool)];

    const struct sf_bundle_files *files = &sources->group->files[at % GROUP_SIZE];
    return files->is_loaded ? sf_read_loaded_bundle(path, files, sources->handler, err)
                            : sf_read_source(path, sources->handler, err);
}

void sf_sources_close(struct sf_sources *sources)
{
    sf_pool_stop(&sources->pool);
    for (size_t slot = 0; slot < SF_POOL_SLOTS; slot++)
        sf_arena_release(&sources->groups[slot].arena);
    free(sources);
}
