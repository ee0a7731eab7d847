/*
 * Which tools have a hook. The proxy cannot stop a tool, so a reply that asks for one must not be
 * served unless a hook stands in its way. Behind the proxy, hooks therefore announce themselves.
 */
#ifndef SF_SESSION_HOOKS_H
#define SF_SESSION_HOOKS_H

#include "trace/event.h"

/* The key of the state_change that lists the hooks announced so far. */
#define SF_HOOKS_KEY "sf_hooks"

/* Those names; NULL for any other event. */
static inline const struct sf_json *sf_announced_hooks(const struct sf_event *event)
{
    bool is_list =
        event->type == SF_STATE_CHANGE && sf_str_is(sf_json_text(event->key), SF_HOOKS_KEY);

    return is_list ? event->output : NULL;
}

#define SF_HOOK_ADVICE                                                                        \
    "Give each a hook (trace_tool, traceTool, sf wrap, sf-mcp), or let it run for real with " \
    "--allow-live-tool NAME|all"

#endif
