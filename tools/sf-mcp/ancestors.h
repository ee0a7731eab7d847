/* Finding a session's variables, which MCP clients strip from a server's environment. */
#ifndef SF_MCP_ANCESTORS_H
#define SF_MCP_ANCESTORS_H

#include "base/arena.h"

/* SF_SOCKET and SF_PARENT. Each is NULL if it is not set. */
struct session_address {
    const char *socket;
    const char *parent;
};

/*
 * The variables of the nearest process that started with SF_SOCKET: this one, or an ancestor that
 * /proc lets us read. An empty value means no session, and ends the search.
 */
struct session_address find_session(struct sf_arena *arena);

#endif
