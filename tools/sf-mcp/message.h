/* The parts of JSON-RPC and MCP that our server and our client share. */
#ifndef SF_MCP_MESSAGE_H
#define SF_MCP_MESSAGE_H

#include "base/input.h"
#include "json/json.h"

/* The revision with no handshake, and the last one that has it. */
#define STATELESS_VERSION "2026-07-28"
#define HANDSHAKE_VERSION "2025-11-25"
#define META_PREFIX "io.modelcontextprotocol/"

enum rpc_code {
    RPC_PARSE_ERROR = -32700,
    RPC_INVALID_REQUEST = -32600,
    RPC_NO_METHOD = -32601,
    RPC_INVALID_PARAMS = -32602,
    RPC_INTERNAL_ERROR = -32603,
    RPC_UNSUPPORTED_VERSION = -32022,
};

/* Exactly one is set. An error is {"code","message"}. */
struct reply {
    const struct sf_json *result;
    const struct sf_json *error;
};

struct reply refusal(struct sf_arena *arena, enum rpc_code code, const char *message);

/* A message with its "jsonrpc" member, and `id` unless that is NULL. */
struct sf_json *message_new(struct sf_arena *arena, const struct sf_json *id);
const struct sf_json *message_of_reply(struct sf_arena *arena, const struct sf_json *id,
                                       struct reply reply);

/*
 * Read the next line that is not blank. Returns 1 with `message` in `arena`, or NULL if the line is
 * not JSON; 0 at the end of the input; or -1.
 */
SF_MUST_USE int message_read(struct sf_input *in, struct sf_arena *arena,
                             const struct sf_json **message, struct sf_err *err);

/* This program's name and version. */
const struct sf_json *own_identity(struct sf_arena *arena);

#endif
