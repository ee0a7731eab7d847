#include "message.h"

#include "base/version.h"

struct reply refusal(struct sf_arena *arena, enum rpc_code code, const char *message)
{
    struct sf_json *error = sf_json_object(arena);

    sf_json_set(arena, error, "code", sf_json_int(arena, code));
    sf_json_set_cstring(arena, error, "message", message);
    return (struct reply){.error = error};
}

struct sf_json *message_new(struct sf_arena *arena, const struct sf_json *id)
{
    struct sf_json *message = sf_json_object(arena);

    sf_json_set_cstring(arena, message, "jsonrpc", "2.0");
    if (id)
        sf_json_set(arena, message, "id", id);
    return message;
}

const struct sf_json *message_of_reply(struct sf_arena *arena, const struct sf_json *id,
                                       struct reply reply)
{
    struct sf_json *message = message_new(arena, id);

    if (reply.error)
        sf_json_set(arena, message, "error", reply.error);
    else
        sf_json_set(arena, message, "result", reply.result);
    return message;
}

int message_read(struct sf_input *in, struct sf_arena *arena, const struct sf_json **message,
                 struct sf_err *err)
{
    struct sf_str line;
    int rc;

    while ((rc = sf_input_peek_line(in, &line, err)) > 0) {
        struct sf_str text = sf_arena_copy(arena, sf_str_trim(line));

        sf_input_consume(in, line.len);
        if (text.len) {
            *message = sf_json_parse(arena, text, NULL);
            break;
        }
    }
    return rc;
}

const struct sf_json *own_identity(struct sf_arena *arena)
{
    struct sf_json *identity = sf_json_object(arena);

    sf_json_set_cstring(arena, identity, "name", "sf-mcp");
    sf_json_set_cstring(arena, identity, "version", SF_VERSION);
    return identity;
}
