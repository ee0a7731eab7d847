/*
 * Batches of work that several threads prepare, and that the caller then uses in order. What the
 * caller sees does not depend on the number of threads.
 */
#ifndef SF_BASE_POOL_H
#define SF_BASE_POOL_H

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    SF_MOST_JOBS = 8, /* with more, the steps that must run in order would keep them waiting */
    SF_POOL_SLOTS = 3 * SF_MOST_JOBS,
};

/* The entry of --jobs in a table of options. */
#define SF_JOBS_OPTION(target) \
    {"jobs", "N", "threads to read with; by default one for each core, up to 8", .count = (target)}

/* Set the callbacks and `context`, and leave the rest zero. It must stay in place until it is
 * stopped. */
struct sf_pool {
    /* Begin the next batch in the caller's slot of this number. Calls come one at a time, in order.
     * Returns whether more follow. */
    bool (*fill)(void *context, size_t slot);
    /* Finish that batch, while other threads fill and finish theirs. */
    void (*work)(void *context, size_t slot);
    void *context;
    /* May be NULL. No batch is filled after a heavy one until that has been given back. */
    bool (*is_heavy)(void *context, size_t slot);

    size_t slots; /* how many are in use */
    /* Numbers of batches: returned <= taken, and taken <= begun <= filled <= returned + slots. */
    size_t returned, taken, begun, filled;
    size_t latest_heavy; /* counted from 1 */
    bool is_ready[SF_POOL_SLOTS];
    bool is_filling, is_exhausted, is_stopping;
    pthread_t threads[SF_MOST_JOBS];
    size_t thread_count;
    pthread_mutex_t lock;
    pthread_cond_t changed;
};

/* The number of threads for a --jobs value; 0 asks for one on each core that this process has. */
size_t sf_pool_size(int64_t jobs);

/* `jobs` counts the caller's own thread, which does all the work if no other can be had. */
void sf_pool_start(struct sf_pool *pool, int64_t jobs);

/* Give back the batch before, and return the slot of the next. There must be one. */
size_t sf_pool_next(struct sf_pool *pool);

void sf_pool_stop(struct sf_pool *pool);

#endif
