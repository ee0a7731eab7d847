/* Judging a replay once the agent has ended. */
#ifndef SF_REPLAY_VERDICT_H
#define SF_REPLAY_VERDICT_H

#include "expect.h"
#include "replayer.h"

/* The replay's last line. It lives in the replayer's arena. */
struct sf_json *verdict_of(struct replayer *replayer, const struct sf_ending *ending,
                           const struct expectations *expected);

static inline bool verdict_is_diverged(const struct sf_json *verdict)
{
    return sf_str_is(sf_json_get_text(verdict, "verdict"), "diverged");
}

/* The verdict for people. */
void verdict_put_text(struct sf_buf *out, const struct sf_json *verdict, struct replayer *replayer);

#endif
