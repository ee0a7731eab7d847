/* Memory that is released all at once, and growable arrays that live in it. Start from {0}. */
#ifndef SF_BASE_ARENA_H
#define SF_BASE_ARENA_H

#include <stdint.h>

#include "base/memory.h"
#include "base/str.h"

struct sf_arena {
    char *next;
    size_t room;
    struct sf_arena_block *chunks; /* shared by small allocations, newest first */
    struct sf_arena_block *large;  /* one allocation each */
};

SF_NEVER_NULL void *sf_arena_alloc_slow(struct sf_arena *arena, size_t size);

/* `size` uninitialised bytes, aligned for pointers and 64-bit numbers. */
SF_NEVER_NULL static inline void *sf_arena_alloc(struct sf_arena *arena, size_t size)
{
    size_t padded = (size + 7) & ~(size_t)7;
    char *block = arena->next;

    if (size >= arena->room)
        return sf_arena_alloc_slow(arena, size);
    arena->next += padded;
    arena->room -= padded;
    return block;
}

/* Room that may never be used. It comes from a chunk's far end, so that the rest lies close. */
SF_NEVER_NULL static inline char *sf_arena_reserve(struct sf_arena *arena, size_t size)
{
    if (size >= arena->room)
        return sf_arena_alloc_slow(arena, size);
    arena->room -= (size + 7) & ~(size_t)7;
    return arena->next + arena->room;
}

SF_NEVER_NULL void *sf_arena_zeroed(struct sf_arena *arena, size_t count, size_t size);
#define SF_NEW(arena, type) ((type *)sf_arena_zeroed(arena, 1, sizeof(type)))
#define SF_NEW_ARRAY(arena, type, count) ((type *)sf_arena_zeroed(arena, count, sizeof(type)))

/* A copy that also ends in NUL. Absent text stays absent. */
struct sf_str sf_arena_copy(struct sf_arena *arena, struct sf_str text);
SF_NEVER_NULL SF_PRINTF(2, 3) char *sf_arena_printf(struct sf_arena *arena, const char *format,
                                                    ...);

/* Take over all of `other`'s memory, which stays where it is. `other` is left empty. */
void sf_arena_adopt(struct sf_arena *arena, struct sf_arena *other);

/* Expire every allocation, but keep a chunk for the next record. */
void sf_arena_reset(struct sf_arena *arena);
void sf_arena_release(struct sf_arena *arena);

/* Make room for item number `count`. The array may move; the old address then expires. */
SF_NEVER_NULL void *sf_arena_grow(struct sf_arena *arena, void *items, size_t count,
                                  size_t *capacity, size_t size);

#define SF_VEC(type)     \
    struct {             \
        type *items;     \
        size_t count;    \
        size_t capacity; \
    }

/* Append to an SF_VEC, always with the same arena. */
#define SF_PUSH(arena, vec, ...)                                                    \
    do {                                                                            \
        if ((vec)->count == (vec)->capacity)                                        \
            (vec)->items = sf_arena_grow(arena, (void *)(vec)->items, (vec)->count, \
                                         &(vec)->capacity, sizeof(*(vec)->items));  \
        (vec)->items[(vec)->count] = (__VA_ARGS__);                                 \
        (vec)->count++;                                                             \
    } while (0)

/* Loop with `item` pointing at each element. The body must not grow the array. */
#define SF_EACH(item, vec)                                 \
    for (__typeof__ (&*(vec)->items)(item) = (vec)->items; \
         (item) && (item) < (vec)->items + (vec)->count; (item)++)

#define SF_SORT(vec, order)                                                          \
    do {                                                                             \
        if ((vec)->count > 1)                                                        \
            qsort((void *)(vec)->items, (vec)->count, sizeof(*(vec)->items), order); \
    } while (0)

/* The two lists that many interfaces pass around. */
typedef SF_VEC(struct sf_str) sf_str_list;
typedef SF_VEC(const char *) sf_word_list;

bool sf_word_list_has(const sf_word_list *words, struct sf_str word);

#endif
