#include "base/map.h"

#include <pthread.h>
#include <sodium.h>

/* Up to this size a search is cheaper than a hash. */
enum {
    SMALL_MAP = 8
};

struct sf_map_slot {
    uint32_t hash;
    uint32_t entry; /* its position plus one; 0 marks a free slot */
};

static unsigned char hash_key[crypto_shorthash_KEYBYTES];

static void choose_hash_key(void)
{
    randombytes_buf(hash_key, sizeof(hash_key));
}

static uint32_t hash_of(struct sf_str key)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    unsigned char bytes[crypto_shorthash_BYTES];
    uint32_t hash;

    pthread_once(&once, choose_hash_key);
    crypto_shorthash(bytes, (const unsigned char *)(key.ptr ? key.ptr : ""), key.len, hash_key);
    memcpy(&hash, bytes, sizeof(hash));
    return hash;
}

/* The slot that holds `key`, or the free one where it belongs. */
static struct sf_map_slot *probe(const struct sf_map *map, struct sf_str key, uint32_t hash)
{
    for (size_t at = hash;; at++) {
        struct sf_map_slot *slot = &map->slots[at & (map->slot_count - 1)];

        if (!slot->entry ||
            (slot->hash == hash && sf_str_equal(map->items[slot->entry - 1].key, key)))
            return slot;
    }
}

static void place(struct sf_map *map, struct sf_map_slot slot)
{
    size_t at = slot.hash;

    while (map->slots[at & (map->slot_count - 1)].entry)
        at++;
    map->slots[at & (map->slot_count - 1)] = slot;
}

static void grow_slots(struct sf_map *map, struct sf_arena *arena)
{
    const struct sf_map_slot *old = map->slots;
    size_t old_count = map->slot_count;

    if (map->count >= UINT32_MAX / 2)
        sf_memory_exhausted();
    map->slot_count = old ? old_count * 2 : (size_t)SMALL_MAP * 4;
    map->slots = SF_NEW_ARRAY(arena, struct sf_map_slot, map->slot_count);
    if (!old) {
        for (uint32_t i = 0; i < map->count; i++)
            place(map, (struct sf_map_slot){hash_of(map->items[i].key), i + 1});
        return;
    }
    for (size_t i = 0; i < old_count; i++)
        if (old[i].entry)
            place(map, old[i]);
}

struct sf_map_entry *sf_map_find(const struct sf_map *map, struct sf_str key)
{
    if (map->slots) {
        uint32_t entry = probe(map, key, hash_of(key))->entry;

        return entry ? &map->items[entry - 1] : NULL;
    }
    SF_EACH (entry, map)
        if (sf_str_equal(entry->key, key))
            return entry;
    return NULL;
}

void *sf_map_get(const struct sf_map *map, struct sf_str key)
{
    const struct sf_map_entry *entry = sf_map_find(map, key);

    return entry ? entry->value : NULL;
}

struct sf_map_entry *sf_map_put(struct sf_map *map, struct sf_arena *arena, struct sf_str key)
{
    if (map->count >= SMALL_MAP && map->count * 3 >= map->slot_count * 2)
        grow_slots(map, arena);
    if (map->slots) {
        uint32_t hash = hash_of(key);
        struct sf_map_slot *slot = probe(map, key, hash);

        if (slot->entry)
            return &map->items[slot->entry - 1];
        *slot = (struct sf_map_slot){hash, (uint32_t)map->count + 1};
    } else {
        struct sf_map_entry *entry = sf_map_find(map, key);

        if (entry)
            return entry;
    }
    SF_PUSH(arena, map, (struct sf_map_entry){sf_arena_copy(arena, key), NULL});
    return &map->items[map->count - 1];
}

bool sf_map_add(struct sf_map *map, struct sf_arena *arena, struct sf_str key)
{
    size_t before = map->count;

    sf_map_put(map, arena, key);
    return map->count > before;
}

void *sf_map_ensure(struct sf_map *map, struct sf_arena *arena, struct sf_str key, size_t size)
{
    struct sf_map_entry *entry = sf_map_put(map, arena, key);

    if (!entry->value)
        entry->value = sf_arena_zeroed(arena, 1, size);
    return entry->value;
}

struct sf_map sf_map_sorted(const struct sf_map *map, struct sf_arena *arena)
{
    struct sf_map sorted = {0};

    SF_EACH (entry, map)
        SF_PUSH(arena, &sorted, *entry);
    SF_SORT(&sorted, sf_str_order);
    return sorted;
}
