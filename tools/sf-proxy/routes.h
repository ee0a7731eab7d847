/* The variables that SDKs take their base URLs from, and where each one's requests go. */
#ifndef SF_PROXY_ROUTES_H
#define SF_PROXY_ROUTES_H

#include "base/arena.h"
#include "base/err.h"

enum {
    ROUTE_COUNT = 5
};

struct routes {
    const char *secret; /* the first segment of every path */
    const char *upstreams[ROUTE_COUNT];
};

/* Note the user's own base URLs, and point the variables at `port` for the agent. */
SF_MUST_USE int routes_open(struct routes *routes, struct sf_arena *arena, int port,
                            struct sf_err *err);

/* For a replay: stand-ins for absent keys, and no traces sent around the proxy. */
void routes_go_offline(void);

struct destination {
    const char *provider;
    const char *endpoint; /* such as /v1/messages, whatever the base URL was */
    const char *url;      /* without the request's query */
};

/* False if the path is not one that this run gave out, or could leave the base URL. */
bool routes_find(const struct routes *routes, struct sf_arena *arena, const char *path,
                 struct destination *destination);

#endif
