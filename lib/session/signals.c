#include "session/signals.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "base/process.h"

static int ends[2];

static void on_signal(int number, siginfo_t *info, void *context)
{
    struct sf_signal caught = {number, number == SIGINT && info->si_pid == 0};
    int saved = errno;
    /* If the pipe is full, the loop has enough to wake it. */
    ssize_t written = write(ends[1], &caught, sizeof(caught));

    (void)written;
    (void)context;
    errno = saved;
}

int sf_signals_catch(struct sf_err *err)
{
    static const int numbers[] = {SIGCHLD, SIGINT, SIGTERM, SIGHUP};
    struct sigaction action = {.sa_sigaction = on_signal,
                               .sa_flags = SA_SIGINFO | SA_RESTART | SA_NOCLDSTOP};
    struct sigaction before;

    if (sf_pipe_open(ends, err) < 0)
        return -1;
    fcntl(ends[0], F_SETFL, O_NONBLOCK);
    fcntl(ends[1], F_SETFL, O_NONBLOCK);
    for (size_t i = 0; i < SF_COUNT(numbers); i++) {
        sigaction(numbers[i], NULL, &before);
        if (numbers[i] != SIGHUP || before.sa_handler != SIG_IGN) /* as nohup asks */
            sigaction(numbers[i], &action, NULL);
    }
    signal(SIGPIPE, SIG_IGN); /* a reader that leaves must not cost the recording */
    return ends[0];
}

bool sf_signals_next(struct sf_signal *caught)
{
    return read(ends[0], caught, sizeof(*caught)) == (ssize_t)sizeof(*caught);
}
