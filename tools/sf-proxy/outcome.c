#include "outcome.h"

#include <event2/keyvalq_struct.h>

#include "base/utf8.h"
#include "redact/keys.h"
#include "redact/redact.h"
#include "trace/usage.h"

enum {
    MOST_TEXT_KEPT = 4096
};

static void report(struct exchange *exchange, struct sf_json *event)
{
    struct sf_err unused; /* the host reports it, and refuses the next request */

    sf_json_set(&exchange->arena, event, "parent_id", exchange->id);
    sf_json_set(&exchange->arena, event, "ack", sf_json_bool(true));
    sf_client_exchange(&exchange->proxy->session, &exchange->arena, event, &unused);
}

static void set_tokens(struct sf_arena *arena, struct sf_json *event, const char *key,
                       int64_t count)
{
    if (count >= 0)
        sf_json_set_count(arena, event, key, (size_t)count);
}

static void report_response(struct exchange *exchange, const struct sf_json *response)
{
    struct sf_arena *arena = &exchange->arena;
    struct sf_json *event = typed(arena, "llm_response");
    struct sf_usage usage = sf_usage_read(sf_json_get(response, "usage"));

    if (sf_json_get_text(exchange->request, "model").len)
        sf_json_set(arena, event, "model", sf_json_get(exchange->request, "model"));
    sf_json_set(arena, event, "output", response);
    set_tokens(arena, event, "prompt_tokens", usage.prompt);
    set_tokens(arena, event, "completion_tokens", usage.completion);
    set_tokens(arena, event, "total_tokens", usage.total);
    report(exchange, event);
}

/* An error may quote the credential that it refuses, and only we have seen that. */
static const struct sf_json *without_credentials(struct exchange *exchange,
                                                 const struct sf_json *value)
{
    const struct evkeyvalq *headers = evhttp_request_get_input_headers(exchange->http);
    struct sf_redactor redactor = {0};

    for (const struct evkeyval *header = headers->tqh_first; header;
         header = header->next.tqe_next) {
        struct sf_str credential = sf_str_of(header->value);

        sf_str_skip(&credential, "Bearer ");
        if (sf_key_kind_of(sf_str_of(header->key)) != SF_KEY_ORDINARY &&
            credential.len >= SF_SHORTEST_SECRET)
            sf_known_secrets_add(&redactor.known, credential);
    }
    value = sf_json_copy(&exchange->arena, sf_redact(&redactor, &exchange->arena, value));
    sf_redactor_release(&redactor);
    return value;
}

static void report_failure(struct exchange *exchange, const char *type, struct sf_str message,
                           const struct sf_json *details)
{
    struct sf_arena *arena = &exchange->arena;
    struct sf_json *event = typed(arena, "error");

    sf_json_set_cstring(arena, event, "error_type", type);
    sf_json_set_text(arena, event, "message", sf_utf8_repair(arena, message));
    sf_json_set(arena, event, "details", details);
    report(exchange, edit_object(arena, without_credentials(exchange, event)));
}

static struct sf_str message_in(const struct sf_json *body, const char *fallback)
{
    return sf_str_or(sf_json_text(SF_JSON_FIRST(body, "error.message", "message", "error")),
                     sf_str_of(fallback));
}

void outcome_of_body(struct exchange *exchange, int status, struct sf_str text,
                     const char *should_retry)
{
    struct sf_arena *arena = &exchange->arena;
    const struct sf_json *body = sf_json_parse(arena, text, NULL);
    struct sf_json *details = sf_json_object(arena);
    bool is_success = status / 100 == 2;

    if (is_success && (body || !text.len)) {
        report_response(exchange, body);
        return;
    }
    if (is_success) {
        report_failure(exchange, "UnrecordableResponse",
                       SF_STR("the response is not JSON, so it was passed on but not kept"), NULL);
        return;
    }
    if (!body)
        body = sf_json_string(arena, sf_utf8_repair(arena, sf_str_slice(text, 0, MOST_TEXT_KEPT)));
    sf_json_set_count(arena, details, "status", (size_t)status);
    sf_json_set(arena, details, "body", body);
    if (should_retry)
        sf_json_set(arena, details, "should_retry",
                    sf_json_bool(strcmp(should_retry, "true") == 0));
    report_failure(exchange, sf_arena_printf(arena, "HttpStatus%d", status),
                   message_in(body, "the upstream refused the request"), details);
}

void outcome_of_stream(struct exchange *exchange, const struct sse_reader *reader, bool is_whole,
                       const char *cause)
{
    struct sf_arena *arena = &exchange->arena;
    struct sf_json *values = sf_json_array(arena);
    struct sf_json *details = sf_json_object(arena);
    const struct frame *error = NULL;

    SF_EACH (frame, &reader->frames) {
        if (frame_is_error(frame))
            error = error ? error : frame;
        else if (frame->value && !error)
            sf_json_push(arena, values, frame->value);
    }

    const struct sf_json *response = exchange->api->assemble(arena, values);
    if (is_whole && response && !error) {
        report_response(exchange, response);
        return;
    }
    sf_json_set(arena, details, "partial", response);
    sf_json_set(arena, details, "broke_off", sf_json_bool(cause != NULL));
    if (!error) {
        report_failure(exchange, "StreamCutOff",
                       sf_str_of(cause ? cause : "the stream ended before its last event"),
                       details);
        return;
    }
    sf_json_set_text(arena, details, "event", sf_utf8_repair(arena, error->event));
    sf_json_set(arena, details, "error", error->value);
    report_failure(exchange, "StreamError",
                   message_in(error->value, "the stream reported an error"), details);
}

void outcome_of_silence(struct exchange *exchange, const char *type, int status, const char *cause)
{
    struct sf_json *details = sf_json_object(&exchange->arena);

    sf_json_set_count(&exchange->arena, details, "status", (size_t)status);
    report_failure(exchange, type, sf_str_of(cause), details);
}
