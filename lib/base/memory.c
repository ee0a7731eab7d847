#include "base/memory.h"

static void (*exhaustion_handler)(void);

void sf_memory_on_exhaustion(void (*handler)(void))
{
    exhaustion_handler = handler;
}

void sf_memory_exhausted(void)
{
    if (exhaustion_handler)
        exhaustion_handler();
    abort();
}

void *sf_memory_resize(void *block, size_t count, size_t size)
{
    size_t bytes;

    if (__builtin_mul_overflow(count, size, &bytes))
        sf_memory_exhausted();
    block = realloc(block, bytes ? bytes : 1);
    if (!block)
        sf_memory_exhausted();
    return block;
}

void *sf_memory_zeroed(size_t count, size_t size)
{
    void *block = calloc(count ? count : 1, size);

    if (!block)
        sf_memory_exhausted();
    return block;
}
