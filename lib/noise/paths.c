#include "noise/paths.h"

/* The paths as a tree, whose keys are a container's positions. */
struct branch {
    struct sf_map below;
    bool is_end;
};

static const struct sf_json *child_at(const struct sf_json *container, size_t index)
{
    return container->type == SF_JSON_ARRAY ? container->array.items[index]
                                            : container->object.items[index].value;
}

/* A container like `original` with these children, of which NULL ones are left out. */
static const struct sf_json *rebuild(struct sf_arena *arena, const struct sf_json *original,
                                     const struct sf_json **children)
{
    bool is_array = original->type == SF_JSON_ARRAY;
    struct sf_json *copy = is_array ? sf_json_array(arena) : sf_json_object(arena);
    bool has_changed = false;

    for (size_t i = 0; i < sf_json_count(original); i++) {
        has_changed |= children[i] != child_at(original, i);
        if (children[i] && is_array)
            sf_json_push(arena, copy, children[i]);
        else if (children[i])
            sf_json_add(arena, copy, original->object.items[i].key, children[i]);
    }
    return has_changed ? copy : original;
}

const struct sf_json *sf_map_leaves(struct sf_arena *arena, const struct sf_json *value,
                                    sf_change_fn *change, void *context)
{
    if (!sf_json_is_container(value))
        return change(context, arena, value);

    size_t count = sf_json_count(value);
    const struct sf_json **children = SF_NEW_ARRAY(arena, const struct sf_json *, count);
    for (size_t i = 0; i < count; i++)
        children[i] = sf_map_leaves(arena, child_at(value, i), change, context);
    return rebuild(arena, value, children);
}

/* jq counts a negative index from the end. */
static int64_t index_in(const struct sf_json *array, const struct sf_json *given, int64_t fallback)
{
    int64_t index;

    if (!sf_json_to_int(given, &index))
        return fallback;
    return index < 0 ? index + (int64_t)array->array.count : index;
}

struct span {
    int64_t from, to;
};

/* The children that one step of a path selects: by key, by index or by slice. */
static struct span selected_by(const struct sf_json *container, const struct sf_json *step)
{
    int64_t count = (int64_t)sf_json_count(container);

    if (sf_json_is(container, SF_JSON_ARRAY) && sf_json_is(step, SF_JSON_OBJECT))
        return (struct span){index_in(container, sf_json_get(step, "start"), 0),
                             index_in(container, sf_json_get(step, "end"), count)};
    if (sf_json_is(container, SF_JSON_ARRAY)) {
        int64_t index = index_in(container, step, count);

        return (struct span){index, index + 1};
    }
    for (int64_t i = 0; i < count; i++)
        if (sf_str_equal(container->object.items[i].key, sf_json_text(step)))
            return (struct span){i, i + 1};
    return (struct span){0};
}

static void mark(struct sf_arena *arena, struct branch *branch, const struct sf_json *value,
                 const struct sf_json *path, size_t depth, int64_t offset)
{
    const struct sf_json *step = sf_json_at(path, depth);
    struct span span = selected_by(value, step);

    if (!step) {
        branch->is_end = true;
        return;
    }
    span.from = SF_MAX(span.from + offset, 0);
    span.to = SF_MIN(span.to + offset, (int64_t)sf_json_count(value));
    /* After a slice, the next step counts within it. */
    if (sf_json_is(step, SF_JSON_OBJECT) && sf_json_at(path, depth + 1)) {
        mark(arena, branch, value, path, depth + 1, span.from);
        return;
    }
    for (size_t i = (size_t)span.from; (int64_t)i < span.to; i++)
        mark(arena, SF_MAP_ENSURE(&branch->below, arena, SF_BYTES_OF(i), struct branch),
             child_at(value, i), path, depth + 1, 0);
}

static const struct sf_json *follow(struct sf_arena *arena, const struct branch *branch,
                                    const struct sf_json *value, sf_change_fn *change,
                                    void *context)
{
    if (branch && branch->is_end)
        return change(context, arena, value);
    if (!branch || !branch->below.count)
        return value;

    size_t count = sf_json_count(value);
    const struct sf_json **children = SF_NEW_ARRAY(arena, const struct sf_json *, count);
    for (size_t i = 0; i < count; i++)
        children[i] = follow(arena, sf_map_get(&branch->below, SF_BYTES_OF(i)), child_at(value, i),
                             change, context);
    return rebuild(arena, value, children);
}

const struct sf_json *sf_map_paths(struct sf_arena *arena, const struct sf_json *value,
                                   const struct sf_json *paths, sf_change_fn *change, void *context)
{
    struct branch root = {0};

    SF_EACH_ITEM (path, paths)
        mark(arena, &root, value, path, 0, 0);
    return follow(arena, &root, value, change, context);
}
