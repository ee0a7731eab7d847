/* Preparing batches of work on another core, in order, while the caller uses the earlier ones. */
#ifndef SF_BASE_PREFETCH_H
#define SF_BASE_PREFETCH_H

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

enum {
    SF_PREFETCH_SLOTS = 4
};

/* Set `fill` and `context`, and leave the rest zero. It must stay in place until it is stopped. */
struct sf_prefetch {
    /* Prepare the next batch in the caller's slot of this number. Returns whether more follow. */
    bool (*fill)(void *context, size_t slot);
    void *context;

    bool has_thread;
    bool is_stopping;
    size_t filled, taken;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
};

/* Without this call, or if no thread can be had, each batch is filled when it is asked for. */
void sf_prefetch_start(struct sf_prefetch *prefetch);

/* Give back the batch before, and return the slot of the next. There must be one. */
size_t sf_prefetch_next(struct sf_prefetch *prefetch);

void sf_prefetch_stop(struct sf_prefetch *prefetch);

/* pthread_create, for a thread that leaves all signals to the main one. Returns whether it began.
 */
bool sf_thread_start(pthread_t *thread, void *(*run)(void *), void *context);

#endif
