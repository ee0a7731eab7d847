/* An MCP server on stdin and stdout, for clients of both protocol eras, over a source of tools. */
#ifndef SF_MCP_SERVE_H
#define SF_MCP_SERVE_H

#include "base/cli.h"
#include "message.h"

/* What these return must last until `scratch` is reset, which happens after each request. */
struct backend {
    void *context;
    /* The result is an array of MCP tools. */
    struct reply (*list)(void *context, struct sf_arena *scratch);
    /* The result is an MCP tool result. `arguments` is an object. */
    struct reply (*call)(void *context, struct sf_str name, const struct sf_json *arguments,
                         struct sf_arena *scratch);
};

/* Answer requests one at a time until stdin ends. Fails only if reading or writing does. */
SF_MUST_USE int serve(const struct backend *backend, struct sf_cli *cli, struct sf_err *err);

#endif
