#include "paths.h"

#include <limits.h>

#include "base/buf.h"
#include "base/file.h"
#include "trace/bundle.h"

const char *path_between(struct sf_arena *arena, const char *folder, const char *target)
{
    char real[2][PATH_MAX];
    struct sf_buf way = {0};

    if (!realpath(folder, real[0]) || !realpath(target, real[1]))
        return NULL;

    struct sf_str from = sf_str_from(sf_str_of(real[0]), 1);
    struct sf_str to = sf_str_from(sf_str_of(real[1]), 1);
    while (from.len && to.len) {
        struct sf_str from_rest = from;
        struct sf_str to_rest = to;

        if (!sf_str_equal(sf_str_cut(&from_rest, '/'), sf_str_cut(&to_rest, '/')))
            break;
        from = from_rest;
        to = to_rest;
    }
    for (; from.len; sf_str_cut(&from, '/'))
        sf_buf_puts(&way, "../");
    sf_buf_add(&way, to);
    return sf_path_tidy(arena, sf_str_or(sf_buf_finish(&way, arena), SF_STR(".")).ptr);
}

const char *test_name_of(struct sf_arena *arena, const char *bundle)
{
    struct sf_str stem = sf_str_of(sf_path_name(bundle));

    if (sf_has_bundle_suffix(bundle))
        stem.len -= strlen(SF_BUNDLE_SUFFIX);

    char *name = sf_arena_printf(arena, "%s", sf_path_safe_name(arena, stem));
    for (char *at = name; *at; at++)
        if (!sf_is_alnum(*at))
            *at = '_';
    return name;
}
