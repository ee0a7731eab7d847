/*
 * Heap allocation that never returns NULL. A stage can do nothing useful without memory, so
 * running out calls one handler, which sf_cli_parse points at the stage's error report.
 */
#ifndef SF_BASE_MEMORY_H
#define SF_BASE_MEMORY_H

#include <stdlib.h>

#include "base/attributes.h"

/* `handler` must not return. Without one, running out of memory aborts. */
void sf_memory_on_exhaustion(void (*handler)(void));
_Noreturn void sf_memory_exhausted(void);

/* Like realloc, for `count` items of `size` bytes. Release with free. */
SF_NEVER_NULL void *sf_memory_resize(void *block, size_t count, size_t size);
/* Like calloc. */
SF_NEVER_NULL void *sf_memory_zeroed(size_t count, size_t size);

#endif
