#include "base/arena.h"

#include <stdarg.h>
#include <stdio.h>

enum {
    FIRST_CHUNK = 1024, /* small, since every open run and pending call has an arena */
    LARGEST_CHUNK = 2 * 1024 * 1024,
    LARGE_ALLOCATION = 128 * 1024,
};

struct sf_arena_block {
    struct sf_arena_block *next;
    size_t size;
    char bytes[];
};

static struct sf_arena_block *resize_block(struct sf_arena_block *block, size_t size)
{
    if (size > SIZE_MAX / 2)
        sf_memory_exhausted();
    block = sf_memory_resize(block, 1, sizeof(*block) + size);
    block->size = size;
    return block;
}

static char *add_block(struct sf_arena_block **list, size_t size)
{
    struct sf_arena_block *block = resize_block(NULL, size);

    block->next = *list;
    *list = block;
    return block->bytes;
}

static void free_blocks(struct sf_arena_block *block)
{
    while (block) {
        struct sf_arena_block *next = block->next;

        free(block);
        block = next;
    }
}

void *sf_arena_alloc_slow(struct sf_arena *arena, size_t size)
{
    if (size >= LARGE_ALLOCATION)
        return add_block(&arena->large, size);

    size_t padded = (size + 7) & ~(size_t)7;
    size_t chunk = arena->chunks ? SF_MIN(arena->chunks->size * 2, LARGEST_CHUNK) : FIRST_CHUNK;

    while (chunk < padded)
        chunk *= 2;

    char *bytes = add_block(&arena->chunks, chunk);
    arena->next = bytes + padded;
    arena->room = chunk - padded;
    return bytes;
}

void *sf_arena_zeroed(struct sf_arena *arena, size_t count, size_t size)
{
    size_t bytes;

    if (__builtin_mul_overflow(count, size, &bytes))
        sf_memory_exhausted();
    return memset(sf_arena_alloc(arena, bytes), 0, bytes);
}

struct sf_str sf_arena_copy(struct sf_arena *arena, struct sf_str text)
{
    if (!text.ptr)
        return SF_NO_STR;

    char *copy = sf_arena_alloc(arena, text.len + 1);
    memcpy(copy, text.ptr, text.len);
    copy[text.len] = '\0';
    return (struct sf_str){copy, text.len};
}

char *sf_arena_printf(struct sf_arena *arena, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    int len = vsnprintf(NULL, 0, format, args);
    va_end(args);
    if (len < 0)
        sf_memory_exhausted();

    char *text = sf_arena_alloc(arena, (size_t)len + 1);
    va_start(args, format);
    vsnprintf(text, (size_t)len + 1, format, args);
    va_end(args);
    return text;
}

void *sf_arena_grow(struct sf_arena *arena, void *items, size_t count, size_t *capacity,
                    size_t size)
{
    size_t bytes;

    *capacity = SF_MAX(count * 2, 4);
    if (__builtin_mul_overflow(*capacity, size, &bytes))
        sf_memory_exhausted();

    /* A large array is resized in place, so that its earlier sizes are not kept too. */
    if (count * size >= LARGE_ALLOCATION) {
        for (struct sf_arena_block **link = &arena->large; *link; link = &(*link)->next) {
            if ((*link)->bytes == items) {
                *link = resize_block(*link, bytes);
                return (*link)->bytes;
            }
        }
    }

    void *grown = sf_arena_alloc(arena, bytes);
    return count ? memcpy(grown, items, count * size) : grown;
}

static void move_blocks(struct sf_arena_block **list, struct sf_arena_block *block)
{
    while (block) {
        struct sf_arena_block *next = block->next;

        block->next = *list;
        *list = block;
        block = next;
    }
}

void sf_arena_adopt(struct sf_arena *arena, struct sf_arena *other)
{
    /* Behind the current chunk, which stays the one that is filled and kept. */
    move_blocks(arena->chunks ? &arena->chunks->next : &arena->chunks, other->chunks);
    move_blocks(&arena->large, other->large);
    *other = (struct sf_arena){0};
}

void sf_arena_reset(struct sf_arena *arena)
{
    free_blocks(arena->large);
    arena->large = NULL;
    if (!arena->chunks)
        return;
    free_blocks(arena->chunks->next);
    arena->chunks->next = NULL;
    arena->next = arena->chunks->bytes;
    arena->room = arena->chunks->size;
}

void sf_arena_release(struct sf_arena *arena)
{
    struct sf_arena doomed = *arena; /* the arena may live in its own memory */

    *arena = (struct sf_arena){0};
    free_blocks(doomed.large);
    free_blocks(doomed.chunks);
}

bool sf_word_list_has(const sf_word_list *words, struct sf_str word)
{
    SF_EACH (each, words)
        if (sf_str_is(word, *each))
            return true;
    return false;
}
