#include "base/prefetch.h"

#include <signal.h>

bool sf_thread_start(pthread_t *thread, void *(*run)(void *), void *context)
{
    sigset_t all;
    sigset_t before;

    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);

    bool has_begun = pthread_create(thread, NULL, run, context) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return has_begun;
}

static void *fill_ahead(void *context)
{
    struct sf_prefetch *prefetch = context;

    for (bool goes_on = true; goes_on;) {
        goes_on = prefetch->fill(prefetch->context, prefetch->filled % SF_PREFETCH_SLOTS);
        pthread_mutex_lock(&prefetch->lock);
        prefetch->filled++;
        pthread_cond_signal(&prefetch->changed);
        /* The slot that was taken last is still in use. */
        while (goes_on && !prefetch->is_stopping &&
               prefetch->filled - prefetch->taken >= SF_PREFETCH_SLOTS - 1)
            pthread_cond_wait(&prefetch->changed, &prefetch->lock);
        goes_on = goes_on && !prefetch->is_stopping;
        pthread_mutex_unlock(&prefetch->lock);
    }
    return NULL;
}

void sf_prefetch_start(struct sf_prefetch *prefetch)
{
    pthread_mutex_init(&prefetch->lock, NULL);
    pthread_cond_init(&prefetch->changed, NULL);
    prefetch->has_thread = sf_thread_start(&prefetch->thread, fill_ahead, prefetch);
}

size_t sf_prefetch_next(struct sf_prefetch *prefetch)
{
    if (!prefetch->has_thread) {
        prefetch->fill(prefetch->context, 0);
        return 0;
    }
    pthread_mutex_lock(&prefetch->lock);
    while (prefetch->filled == prefetch->taken)
        pthread_cond_wait(&prefetch->changed, &prefetch->lock);

    size_t slot = prefetch->taken++ % SF_PREFETCH_SLOTS;
    pthread_cond_signal(&prefetch->changed);
    pthread_mutex_unlock(&prefetch->lock);
    return slot;
}

void sf_prefetch_stop(struct sf_prefetch *prefetch)
{
    if (!prefetch->has_thread)
        return;
    pthread_mutex_lock(&prefetch->lock);
    prefetch->is_stopping = true;
    pthread_cond_signal(&prefetch->changed);
    pthread_mutex_unlock(&prefetch->lock);
    pthread_join(prefetch->thread, NULL);
    pthread_cond_destroy(&prefetch->changed);
    pthread_mutex_destroy(&prefetch->lock);
    prefetch->has_thread = false;
}
