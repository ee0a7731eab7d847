/* Finding a run's uses of tools: in its tool events or, if it has none, in its model calls. */
#ifndef SF_SYSTEM_FINDER_H
#define SF_SYSTEM_FINDER_H

#include "system/dialogue.h"
#include "trace/call.h"

/* One for each run. Set `emit` and `context`, leave the rest zero, and keep it in place. */
struct sf_use_finder {
    /* Gets the uses in the order of their calls. The use and `scratch` expire on return. */
    int (*emit)(void *context, const struct sf_tool_use *use, struct sf_arena *scratch,
                struct sf_err *err);
    void *context;

    struct sf_redactor redactor;
    struct sf_call_queue calls;
    struct sf_dialogue dialogue;
    struct sf_map tools_with_events; /* a set */
    struct sf_arena scratch;
    bool is_proxied;
};

/* For a run handler's `prepare`. */
void sf_use_finder_prepare(const void *unused, struct sf_event *event, struct sf_arena *arena);

/* Redact the event in place, and drop a time that it only inherited. Comes before the next. */
void sf_use_finder_redact(struct sf_use_finder *finder, struct sf_event *event,
                          struct sf_arena *scratch);
SF_MUST_USE int sf_use_finder_add(struct sf_use_finder *finder, const struct sf_event *event,
                                  struct sf_arena *scratch, struct sf_err *err);

/* At the run's end: emit the rest. Uses from model calls all come now. */
SF_MUST_USE int sf_use_finder_finish(struct sf_use_finder *finder, struct sf_err *err);

/* The tools, with repeats, whose uses only a proxy saw while other tools had events. */
sf_str_list sf_use_finder_left_out(const struct sf_use_finder *finder, struct sf_arena *arena);

void sf_use_finder_release(struct sf_use_finder *finder);

#endif
