/* Telling the session how a real request went. */
#ifndef SF_PROXY_OUTCOME_H
#define SF_PROXY_OUTCOME_H

#include "proxy.h"

/* Each returns once the event is written, or the session has failed. */

/* A whole body, good or bad. `should_retry` is that header's value, or NULL. */
void outcome_of_body(struct exchange *exchange, int status, struct sf_str text,
                     const char *should_retry);

/* The frames so far. `cause` says why a connection broke, and is NULL if none did. */
void outcome_of_stream(struct exchange *exchange, const struct sse_reader *reader, bool is_whole,
                       const char *cause);

/* No response came. `status` is what the client gets in its place. */
void outcome_of_silence(struct exchange *exchange, const char *type, int status, const char *cause);

#endif
