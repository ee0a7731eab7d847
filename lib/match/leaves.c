#include "match/leaves.h"

static struct sf_str below(struct sf_arena *arena, struct sf_str path, struct sf_str key)
{
    return sf_str_of(
        sf_arena_printf(arena, "%.*s%s%.*s", SF_FMT(path), path.len ? "." : "", SF_FMT(key)));
}

static void add_leaves(sf_leaf_list *leaves, struct sf_arena *arena, struct sf_leaf at)
{
    if (!sf_json_count(at.value))
        SF_PUSH(arena, leaves, at);
    SF_EACH_MEMBER (member, at.value)
        add_leaves(leaves, arena,
                   (struct sf_leaf){below(arena, at.path, member->key),
                                    below(arena, at.argument, member->key), member->value});
    for (size_t i = 0; sf_json_at(at.value, i); i++)
        add_leaves(
            leaves, arena,
            (struct sf_leaf){sf_str_of(sf_arena_printf(arena, "%.*s[%zu]", SF_FMT(at.path), i)),
                             at.argument, sf_json_at(at.value, i)});
}

sf_leaf_list sf_leaves_of(struct sf_arena *arena, const struct sf_json *arguments)
{
    sf_leaf_list leaves = {0};

    if (sf_json_count(arguments))
        add_leaves(&leaves, arena, (struct sf_leaf){.value = arguments});
    return leaves;
}

uint64_t sf_leaf_hash(const struct sf_leaf *leaf, const struct sf_json *value)
{
    struct sf_json_member member = {leaf->path, value};

    return sf_json_hash(&(struct sf_json){SF_JSON_OBJECT, .object = {&member, 1, 1}});
}

bool sf_leaf_is_within(const struct sf_leaf *leaf, const sf_str_list *arguments)
{
    SF_EACH (name, arguments)
        if (sf_str_equal(sf_str_slice(leaf->argument, 0, name->len), *name) &&
            (leaf->argument.len == name->len || leaf->argument.ptr[name->len] == '.'))
            return true;
    return false;
}
