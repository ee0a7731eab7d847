#include "reply.h"

#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <sys/socket.h>

#include "trace/shape.h"

static void add_header(struct exchange *exchange, const char *name, const char *value)
{
    evhttp_add_header(evhttp_request_get_output_headers(exchange->http), name, value);
}

void reply_bytes(struct exchange *exchange, int status, struct sf_str bytes)
{
    evbuffer_add(evhttp_request_get_output_buffer(exchange->http), bytes.ptr, bytes.len);
    evhttp_send_reply(exchange->http, status, NULL, NULL);
}

void reply_with(struct exchange *exchange, int status, const struct sf_json *body)
{
    bool is_text = sf_json_is(body, SF_JSON_STRING);

    if (is_text)
        add_header(exchange, "content-type", "text/plain; charset=utf-8");
    reply_bytes(exchange, status,
                is_text ? sf_json_text(body)
                        : sf_json_format(&exchange->arena, body, SF_JSON_COMPACT));
}

void reply_chunk(struct exchange *exchange, struct sf_str bytes)
{
    struct evbuffer *chunk = evbuffer_new();

    if (!chunk || evbuffer_add(chunk, bytes.ptr, bytes.len) < 0)
        sf_memory_exhausted();
    evhttp_send_reply_chunk(exchange->http, chunk);
    evbuffer_free(chunk);
}

static void hang_up(struct bufferevent *wire, void *connection)
{
    shutdown(bufferevent_getfd(wire), SHUT_WR);
    evhttp_connection_free(connection);
}

static void hang_up_early(struct bufferevent *wire, short what, void *connection)
{
    (void)what;
    hang_up(wire, connection);
}

void reply_break_off(struct exchange *exchange)
{
    struct evhttp_connection *connection = evhttp_request_get_connection(exchange->http);

    if (!connection) {
        evhttp_send_reply_end(exchange->http); /* which only frees it, since the client has gone */
        return;
    }

    struct bufferevent *wire = evhttp_connection_get_bufferevent(connection);
    if (evbuffer_get_length(bufferevent_get_output(wire)))
        bufferevent_setcb(wire, NULL, hang_up, hang_up_early, connection);
    else
        hang_up(wire, connection);
}

const struct sf_json *error_body(struct sf_arena *arena, const char *code, struct sf_str message)
{
    struct sf_json *body = typed(arena, "error");
    struct sf_json *error = typed(arena, "sf_error");

    sf_json_set_text(arena, error, "message", message);
    sf_json_set(arena, error, "param", NULL);
    sf_json_set_cstring(arena, error, "code", code);
    sf_json_set(arena, body, "error", error);
    return body;
}

void reply_refusal(struct exchange *exchange, const char *code, struct sf_str message)
{
    struct sf_arena *arena = &exchange->arena;
    const struct sf_json *text =
        sf_json_cstring(arena, sf_arena_printf(arena, "sf: %.*s", SF_FMT(message)));

    add_header(exchange, "x-should-retry", "false");
    reply_with(exchange, HTTP_BADREQUEST, error_body(arena, code, sf_json_text(text)));
}

static void send_stream(struct exchange *exchange, const struct sf_json *response,
                        const struct sf_json *cut)
{
    struct sf_buf frames = {0};
    struct stream stream = {&frames, &exchange->arena, exchange->request, cut != NULL};
    const struct sf_json *error = sf_json_get(cut, "error");

    if (sf_json_is_set(response))
        exchange->api->put_stream(&stream, response);
    if (error)
        sse_put(&frames, sf_json_get_text(cut, "event"), error);
    add_header(exchange, "content-type", "text/event-stream; charset=utf-8");
    if (sf_json_is_true(sf_json_get(cut, "broke_off"))) {
        evhttp_send_reply_start(exchange->http, HTTP_OK, NULL);
        reply_chunk(exchange, sf_buf_str(&frames));
        reply_break_off(exchange);
    } else {
        reply_bytes(exchange, HTTP_OK, sf_buf_str(&frames));
    }
    sf_buf_release(&frames);
}

/* For a failure that did not come over HTTP: one from --fail, or from an imported trace. */
static int status_for(struct sf_str type)
{
    static const struct {
        const char *word;
        int status;
    } statuses[] = {{"BadRequest", 400}, {"Authentication", 401}, {"Permission", 403},
                    {"NotFound", 404},   {"Timeout", 408},        {"RateLimit", 429},
                    {"Overloaded", 529}};

    sf_str_skip(&type, "HttpStatus");
    if (type.len == 3 && sf_is_one_of(type.ptr[0], "45") && sf_is_digit(type.ptr[1]) &&
        sf_is_digit(type.ptr[2]))
        return (type.ptr[0] - '0') * 100 + (type.ptr[1] - '0') * 10 + (type.ptr[2] - '0');
    for (size_t i = 0; i < SF_COUNT(statuses); i++)
        if (sf_str_contains(type, statuses[i].word))
            return statuses[i].status;
    return HTTP_INTERNAL;
}

static void send_failure(struct exchange *exchange, const struct sf_json *failure)
{
    struct sf_arena *arena = &exchange->arena;
    const struct sf_json *details = sf_json_get(failure, "details");
    const struct sf_json *should_retry = sf_json_get(details, "should_retry");
    struct sf_str type = sf_arena_copy(arena, sf_json_get_text(failure, "error_type"));
    int64_t status = sf_count_or(sf_json_get(details, "status"), 0);

    if (sf_json_get(details, "partial") && exchange->api) {
        send_stream(exchange, sf_json_get(details, "partial"), details);
        return;
    }
    /* The client retries just as it did, but need not wait. */
    add_header(exchange, "retry-after-ms", "1");
    if (should_retry || !status)
        add_header(exchange, "x-should-retry", sf_json_is_true(should_retry) ? "true" : "false");
    reply_with(exchange, status >= HTTP_OK && status < 600 ? (int)status : status_for(type),
               sf_json_or(sf_json_get(details, "body"),
                          error_body(arena, type.ptr, sf_json_get_text(failure, "message"))));
}

static void send_divergence(struct exchange *exchange, const struct sf_json *why)
{
    struct sf_arena *arena = &exchange->arena;
    struct sf_str message = sf_json_get_text(why, "message");
    struct sf_str hint = sf_json_get_text(why, "hint");

    reply_refusal(exchange, sf_arena_copy(arena, sf_json_get_text(why, "code")).ptr,
                  sf_str_of(sf_arena_printf(arena, "%.*s%s%.*s", SF_FMT(message),
                                            hint.len ? "; " : "", SF_FMT(hint))));
}

void reply_as_told(struct exchange *exchange, const struct sf_json *answer)
{
    const struct sf_json *output = sf_json_get(answer, "output");

    if (sf_answer_is(answer, "raise"))
        send_failure(exchange, answer);
    else if (!sf_answer_is(answer, "return"))
        send_divergence(exchange, answer);
    else if (sf_json_is_true(sf_json_get(exchange->request, "stream")))
        send_stream(exchange, output, NULL);
    else
        reply_with(exchange, HTTP_OK, output);
}
