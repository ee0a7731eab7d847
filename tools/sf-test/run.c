/* Running a suite's commands side by side. */
#include <poll.h>
#include <signal.h>
#include <sys/wait.h>

#include "base/timestamp.h"
#include "session/signals.h"
#include "suite.h"

struct runner {
    struct suite *suite;
    size_t started, reported, running;
    bool is_stopping;
};

static void stop(struct runner *runner)
{
    runner->is_stopping = true;
    SF_EACH (test, &runner->suite->tests)
        if (test->child.id)
            kill(test->child.id, SIGTERM);
}

static void start_next(struct runner *runner)
{
    struct suite *suite = runner->suite;
    struct test *test = &suite->tests.items[runner->started++];
    struct sf_err err;

    test->micros = sf_time_monotonic();
    if (sf_captured_start(&test->child, suite->arena, &test->command, &err) == 0) {
        runner->running++;
        return;
    }
    test->micros = 0;
    test_judge(test,
               (struct sf_capture){.status = (int)err.status,
                                   .log = sf_arena_copy(suite->arena, sf_str_of(err.message))},
               suite->arena);
}

static void reap(struct runner *runner)
{
    struct suite *suite = runner->suite;
    int status;

    for (size_t i = runner->reported; i < runner->started; i++) {
        struct test *test = &suite->tests.items[i];

        if (!test->child.id || waitpid(test->child.id, &status, WNOHANG) <= 0)
            continue;
        test->micros = sf_time_monotonic() - test->micros;
        test_judge(test, sf_captured_finish(&test->child, status, suite->arena), suite->arena);
        runner->running--;
    }
}

static void wait_for_news(struct runner *runner, int signals)
{
    struct sf_signal caught;

    poll(&(struct pollfd){.fd = signals, .events = POLLIN}, 1, -1);
    while (sf_signals_next(&caught))
        if (caught.number != SIGCHLD)
            stop(runner);
    reap(runner);
}

int suite_run(struct suite *suite, size_t jobs, test_listener *listener, void *context,
              struct sf_err *err)
{
    struct runner runner = {.suite = suite};
    int signals = sf_signals_catch(err);
    int rc = 0;

    if (signals < 0)
        return -1;
    while (runner.reported < suite->tests.count) {
        const struct test *next = &suite->tests.items[runner.reported];

        if (next->status != NOT_RUN || (runner.is_stopping && !next->child.id)) {
            runner.reported++;
            if (rc == 0 && (rc = listener(context, next, err)) < 0)
                stop(&runner);
        } else if (runner.running < jobs && runner.started < suite->tests.count &&
                   !runner.is_stopping) {
            start_next(&runner);
        } else {
            wait_for_news(&runner, signals);
        }
    }
    return rc;
}
