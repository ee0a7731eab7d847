/* One run held whole in memory, for the stages that go back and forth in it. */
#ifndef SF_TRACE_RECORDING_H
#define SF_TRACE_RECORDING_H

#include "base/warn.h"
#include "trace/call.h"
#include "trace/issues.h"
#include "trace/tally.h"

typedef SF_VEC(const struct sf_event *) sf_event_list;

/* Set the options, and leave the rest zero. */
struct sf_recording {
    bool redacts;       /* redact at the full level while loading */
    bool checks_hashes; /* list in `issues` the stored fingerprints that do not fit */
    struct sf_warner warner;

    struct sf_arena arena;
    const char *path;
    struct sf_manifest manifest; /* completed from the events */
    sf_event_list events;
    SF_VEC(struct sf_call *) calls; /* in the order made, nested ones too */
    const struct sf_event *start;   /* the first run_start, or NULL */
    const struct sf_event *end;     /* the last run_end, or NULL */
    struct sf_issues issues;
};

/*
 * Load the one run at `path`; none or several is an error. The events' `node`, `call` and `role`
 * stay valid, and a call's node has its sf_call as `state`. Release it even if this fails.
 */
SF_MUST_USE int sf_recording_load(struct sf_recording *recording, const char *path,
                                  struct sf_err *err);
void sf_recording_release(struct sf_recording *recording);

bool sf_recording_has_failed(const struct sf_recording *recording);

/* Whether any call came through the proxy; whether the agent ran behind it at all. */
bool sf_recording_is_proxied(const struct sf_recording *recording);
bool sf_recording_needs_proxy(const struct sf_recording *recording);

/* The call that an event is, or is the result or error of, or else lies within; NULL if none. */
struct sf_call *sf_recorded_call_of(const struct sf_event *event);

#endif
