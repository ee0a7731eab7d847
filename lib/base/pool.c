#include "base/pool.h"

#include <sched.h>
#include <signal.h>
#include <unistd.h>

#include "base/attributes.h"

size_t sf_pool_size(int64_t jobs)
{
#ifdef CPU_COUNT
    cpu_set_t cores;

    if (!jobs && sched_getaffinity(0, sizeof(cores), &cores) == 0)
        jobs = CPU_COUNT(&cores);
#endif
    if (!jobs)
        jobs = sysconf(_SC_NPROCESSORS_ONLN);
    return jobs < 1 ? 1 : (size_t)SF_MIN(jobs, SF_MOST_JOBS);
}

/* These three are called with the lock held, and let go of it while they work. */
static void fill_next(struct sf_pool *pool)
{
    size_t slot = pool->filled % pool->slots;

    pool->is_filling = true;
    pthread_mutex_unlock(&pool->lock);

    bool has_more = pool->fill(pool->context, slot);
    bool is_heavy = pool->is_heavy && pool->is_heavy(pool->context, slot);
    pthread_mutex_lock(&pool->lock);
    pool->is_filling = false;
    pool->is_exhausted = !has_more;
    pool->filled++;
    if (is_heavy)
        pool->latest_heavy = pool->filled;
}

static void work_on_next(struct sf_pool *pool)
{
    size_t slot = pool->begun++ % pool->slots;

    pthread_mutex_unlock(&pool->lock);
    pool->work(pool->context, slot);
    pthread_mutex_lock(&pool->lock);
    pool->is_ready[slot] = true;
}

/* Only one thread can fill at a time, so filling stays a little ahead, and the others need not
 * wait. */
static void do_a_task_or_wait(struct sf_pool *pool)
{
    size_t waiting = pool->filled - pool->begun;

    if (!pool->is_filling && !pool->is_exhausted && pool->filled - pool->returned < pool->slots &&
        pool->returned >= pool->latest_heavy && waiting <= pool->thread_count) {
        fill_next(pool);
    } else if (waiting) {
        work_on_next(pool);
    } else {
        pthread_cond_wait(&pool->changed, &pool->lock);
        return;
    }
    pthread_cond_broadcast(&pool->changed);
}

static void *help(void *context)
{
    struct sf_pool *pool = context;

    pthread_mutex_lock(&pool->lock);
    while (!pool->is_stopping)
        do_a_task_or_wait(pool);
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

/* They leave all signals to the main thread. */
static void start_helpers(struct sf_pool *pool, size_t count)
{
    sigset_t all;
    sigset_t before;

    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_mutex_lock(&pool->lock);
    while (pool->thread_count < count &&
           pthread_create(&pool->threads[pool->thread_count], NULL, help, pool) == 0)
        pool->thread_count++;
    pthread_mutex_unlock(&pool->lock);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void sf_pool_start(struct sf_pool *pool, int64_t jobs)
{
    size_t size = sf_pool_size(jobs);

    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->changed, NULL);
    pool->slots = size == 1 ? 1 : size * (SF_POOL_SLOTS / SF_MOST_JOBS);
    if (size > 1)
        start_helpers(pool, size - 1);
}

size_t sf_pool_next(struct sf_pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    pool->returned = pool->taken;
    pthread_cond_broadcast(&pool->changed);

    size_t slot = pool->taken % pool->slots;
    while (!pool->is_ready[slot])
        do_a_task_or_wait(pool);
    pool->is_ready[slot] = false;
    pool->taken++;
    pthread_mutex_unlock(&pool->lock);
    return slot;
}

void sf_pool_stop(struct sf_pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    pool->is_stopping = true;
    pthread_cond_broadcast(&pool->changed);
    pthread_mutex_unlock(&pool->lock);
    for (size_t i = 0; i < pool->thread_count; i++)
        pthread_join(pool->threads[i], NULL);
    pthread_cond_destroy(&pool->changed);
    pthread_mutex_destroy(&pool->lock);
}
