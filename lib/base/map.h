/*
 * A table from text to pointers that lives in an arena and keeps the order of insertion, so that
 * output never depends on the hash. The hash is keyed at random, so no input can make it slow.
 * Start from {0}, and loop over the entries with SF_EACH.
 */
#ifndef SF_BASE_MAP_H
#define SF_BASE_MAP_H

#include "base/arena.h"

struct sf_map_entry {
    struct sf_str key;
    void *value;
};

struct sf_map {
    struct sf_map_entry *items;
    size_t count;
    size_t capacity;
    struct sf_map_slot *slots;
    size_t slot_count;
};

/* The entry for `key`, or NULL. An entry's address holds until the next insertion. */
struct sf_map_entry *sf_map_find(const struct sf_map *map, struct sf_str key);

/* The value for `key`, or NULL. */
void *sf_map_get(const struct sf_map *map, struct sf_str key);

/* The entry for `key`. A new one has a copy of the key and a NULL value. */
SF_NEVER_NULL struct sf_map_entry *sf_map_put(struct sf_map *map, struct sf_arena *arena,
                                              struct sf_str key);

/* For a map used as a set: add `key`, and return whether it was new. */
bool sf_map_add(struct sf_map *map, struct sf_arena *arena, struct sf_str key);

/* The value for `key`; a new one is `size` zero bytes. */
SF_NEVER_NULL void *sf_map_ensure(struct sf_map *map, struct sf_arena *arena, struct sf_str key,
                                  size_t size);
#define SF_MAP_ENSURE(map, arena, key, type) ((type *)sf_map_ensure(map, arena, key, sizeof(type)))

/* A copy of the entries in key order, to loop over. It cannot be searched. */
struct sf_map sf_map_sorted(const struct sf_map *map, struct sf_arena *arena);

#endif
