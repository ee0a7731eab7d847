#include "serve.h"

#include <unistd.h>

#include "redact/redact.h"

static const char *const handshake_versions[] = {"2024-11-05", "2025-03-26", "2025-06-18",
                                                 HANDSHAKE_VERSION, NULL};

struct request {
    const struct backend *backend;
    struct sf_arena *arena;
    const struct sf_json *params;
    bool is_stateless;
};

static const struct sf_json *capabilities(struct sf_arena *arena)
{
    struct sf_json *offered = sf_json_object(arena);

    sf_json_set(arena, offered, "tools", sf_json_object(arena));
    return offered;
}

static const struct sf_json *stateless_versions(struct sf_arena *arena)
{
    struct sf_json *versions = sf_json_array(arena);

    sf_json_push(arena, versions, sf_json_cstring(arena, STATELESS_VERSION));
    return versions;
}

static struct reply not_to_cache(struct sf_arena *arena, struct sf_json *result)
{
    sf_json_set_count(arena, result, "ttlMs", 0);
    sf_json_set_cstring(arena, result, "cacheScope", "private");
    return (struct reply){.result = result};
}

static struct reply initialize(const struct request *request)
{
    struct sf_arena *arena = request->arena;
    struct sf_json *result = sf_json_object(arena);
    int asked =
        sf_str_index(sf_json_get_text(request->params, "protocolVersion"), handshake_versions);

    sf_json_set_cstring(arena, result, "protocolVersion",
                        asked < 0 ? HANDSHAKE_VERSION : handshake_versions[asked]);
    sf_json_set(arena, result, "capabilities", capabilities(arena));
    sf_json_set(arena, result, "serverInfo", own_identity(arena));
    return (struct reply){.result = result};
}

static struct reply discover(struct sf_arena *arena)
{
    struct sf_json *result = sf_json_object(arena);
    struct sf_json *meta = sf_json_object(arena);

    sf_json_set(arena, meta, META_PREFIX "serverInfo", own_identity(arena));
    sf_json_set(arena, result, "supportedVersions", stateless_versions(arena));
    sf_json_set(arena, result, "capabilities", capabilities(arena));
    sf_json_set(arena, result, "_meta", meta);
    return not_to_cache(arena, result);
}

static struct reply list_tools(const struct request *request)
{
    struct sf_arena *arena = request->arena;
    struct sf_json *result = sf_json_object(arena);

    if (sf_json_get_text(request->params, "cursor").len)
        return refusal(arena, RPC_INVALID_PARAMS, "unknown cursor: the list has one page");

    struct reply tools = request->backend->list(request->backend->context, arena);
    if (tools.error)
        return tools;
    sf_json_set(arena, result, "tools", tools.result);
    return request->is_stateless ? not_to_cache(arena, result) : (struct reply){.result = result};
}

static struct reply call_tool(const struct request *request)
{
    struct sf_arena *arena = request->arena;
    struct sf_str name = sf_json_get_text(request->params, "name");
    const struct sf_json *arguments =
        sf_json_or(sf_json_get(request->params, "arguments"), sf_json_object(arena));

    if (!name.len || !sf_json_is(arguments, SF_JSON_OBJECT))
        return refusal(arena, RPC_INVALID_PARAMS,
                       "tools/call needs a name, and its arguments as an object");
    if (SF_JSON_FIRST(request->params, "task", "inputResponses", "requestState"))
        return refusal(arena, RPC_INVALID_PARAMS, "tasks and resumed calls are not supported");

    struct reply reply = request->backend->call(request->backend->context, name, arguments, arena);
    if (reply.error || request->is_stateless)
        return reply;

    /* Clients of the handshake era reject structured content that is no object. */
    struct sf_json *result = sf_json_edit(arena, reply.result);
    if (!sf_json_is(sf_json_get(result, "structuredContent"), SF_JSON_OBJECT))
        sf_json_remove(result, "structuredContent");
    return (struct reply){.result = result};
}

static struct reply dispatch(const struct request *request, struct sf_str method)
{
    struct sf_arena *arena = request->arena;

    if (sf_str_is(method, "initialize"))
        return initialize(request);
    if (sf_str_is(method, "server/discover"))
        return discover(arena);
    if (sf_str_is(method, "ping"))
        return (struct reply){.result = sf_json_object(arena)};
    if (sf_str_is(method, "tools/list"))
        return list_tools(request);
    if (sf_str_is(method, "tools/call"))
        return call_tool(request);
    return refusal(
        arena, RPC_NO_METHOD,
        sf_arena_printf(arena, "sf-mcp serves only tools, not '%s'", sf_show(method).text));
}

static struct reply refuse_version(struct sf_arena *arena, const struct sf_json *requested)
{
    struct sf_json *data = sf_json_object(arena);
    struct sf_json *error = sf_json_edit(
        arena, refusal(arena, RPC_UNSUPPORTED_VERSION, "unsupported protocol version").error);

    sf_json_set(arena, data, "supported", stateless_versions(arena));
    sf_json_set(arena, data, "requested", requested);
    sf_json_set(arena, error, "data", data);
    return (struct reply){.error = error};
}

static struct reply answer_request(const struct backend *backend, struct sf_str method,
                                   const struct sf_json *params, struct sf_arena *arena)
{
    const struct sf_json *version =
        sf_json_get(sf_json_get(params, "_meta"), META_PREFIX "protocolVersion");
    struct request request = {backend, arena, params,
                              .is_stateless = version || sf_str_is(method, "server/discover")};

    if (version && !sf_str_is(sf_json_text(version), STATELESS_VERSION))
        return refuse_version(arena, version);

    struct reply reply = dispatch(&request, method);
    if (reply.error || !request.is_stateless)
        return reply;

    struct sf_json *result = sf_json_edit(arena, reply.result);
    sf_json_set_cstring(arena, result, "resultType", "complete");
    return (struct reply){.result = result};
}

/* NULL for a notification or a response, which get no answer. */
static const struct sf_json *answer_message(const struct backend *backend,
                                            const struct sf_json *message, struct sf_arena *arena)
{
    const struct sf_json *id = sf_json_get(message, "id");
    struct sf_str method = sf_json_get_text(message, "method");

    if (!message)
        return message_of_reply(arena, &sf_json_null,
                                refusal(arena, RPC_PARSE_ERROR, "the line is not JSON"));
    if (method.ptr && !id)
        return NULL;
    if (method.ptr)
        return message_of_reply(
            arena, id, answer_request(backend, method, sf_json_get(message, "params"), arena));
    if (sf_json_get(message, "result") || sf_json_get(message, "error"))
        return NULL;
    return message_of_reply(arena, sf_json_or(id, &sf_json_null),
                            refusal(arena, RPC_INVALID_REQUEST, "a request needs a method"));
}

static const struct sf_json *answer_batch(const struct backend *backend,
                                          const struct sf_json *batch, struct sf_arena *arena)
{
    struct sf_json *answers = sf_json_array(arena);

    SF_EACH_ITEM (message, batch) {
        const struct sf_json *answer = answer_message(backend, message, arena);

        if (answer)
            sf_json_push(arena, answers, answer);
    }
    return sf_json_count(answers) ? answers : NULL;
}

int serve(const struct backend *backend, struct sf_cli *cli, struct sf_err *err)
{
    struct sf_input in = {.fd = STDIN_FILENO};
    struct sf_arena scratch = {0};
    const struct sf_json *message;
    int rc;

    while ((rc = message_read(&in, &scratch, &message, err)) > 0) {
        const struct sf_json *answer = sf_json_at(message, 0)
                                           ? answer_batch(backend, message, &scratch)
                                           : answer_message(backend, message, &scratch);

        if (answer)
            sf_json_write_line(&cli->out.buf, answer);
        if ((rc = sf_output_flush(&cli->out, err)) < 0)
            break;
        sf_arena_reset(&scratch);
    }
    sf_arena_release(&scratch);
    sf_input_release(&in);
    return rc;
}
