/* OpenTelemetry: OTLP and Tempo batches, Jaeger traces, and spans one by one as SDKs and stores
 * dump them. */
#include "formats.h"

static const struct sf_json *plain_attributes(const struct sf_json *attributes,
                                              struct sf_arena *arena);

/* OTLP wraps each value in an object that names its type. */
static const struct sf_json *plain_value(const struct sf_json *typed, struct sf_arena *arena)
{
    const struct sf_json_member *only = sf_json_count(typed) ? sf_json_members(typed) : NULL;

    if (!only)
        return sf_json_is(typed, SF_JSON_OBJECT) ? NULL : typed;
    if (sf_str_starts(only->key, "kvlist"))
        return plain_attributes(sf_json_get(only->value, "values"), arena);
    if (sf_str_starts(only->key, "int") && only->value->type == SF_JSON_STRING)
        return sf_json_or(parse_leniently(arena, sf_json_text(only->value)), only->value);
    if (!sf_str_starts(only->key, "array"))
        return only->value;

    struct sf_json *items = sf_json_array(arena);
    SF_EACH_ITEM (item, sf_json_get(only->value, "values"))
        sf_json_push(arena, items, plain_value(item, arena));
    return items;
}

/* From an object, or from a list of {"key","value"}. */
static const struct sf_json *plain_attributes(const struct sf_json *attributes,
                                              struct sf_arena *arena)
{
    struct sf_json *object = sf_json_object(arena);
    struct sf_map seen = {0};

    attributes = decoded(arena, attributes);
    if (sf_json_is(attributes, SF_JSON_OBJECT))
        return attributes;
    SF_EACH_ITEM (pair, attributes) {
        struct sf_str key = sf_json_get_text(pair, "key");

        if (key.ptr && sf_map_add(&seen, arena, key))
            sf_json_add(arena, object, key, plain_value(sf_json_get(pair, "value"), arena));
    }
    return object;
}

static const struct sf_json *read_events(const struct sf_json *record, struct sf_arena *arena)
{
    const struct sf_json *given = SF_JSON_FIRST(record, "events", "span_events", "logs", "Events");
    struct sf_json *events = sf_json_array(arena);

    SF_EACH_ITEM (event, given) {
        const struct sf_json *attributes =
            plain_attributes(SF_JSON_FIRST(event, "attributes", "fields", "Attributes"), arena);
        struct sf_json *plain = sf_json_object(arena);

        sf_json_set(arena, plain, "name",
                    sf_json_or(SF_JSON_FIRST(event, "name", "event_name", "Name"),
                               sf_json_get(attributes, "event")));
        sf_json_set(arena, plain, "attributes", attributes);
        sf_json_push(arena, events, plain);
    }
    return events;
}

static void read_status(struct span *span, const struct sf_json *record)
{
    const struct sf_json *code =
        GIVEN(record, "status.code", "status.status_code", "status_code", "StatusCode");
    struct sf_str word = id_text(sf_json_or(code, SPAN_FIRST(span, "otel.status_code")));
    const struct sf_json *message =
        GIVEN(record, "status.message", "status.description", "status_message", "StatusMessage");

    if (sf_str_is(word, "2") || sf_str_ends(word, "ERROR") || sf_str_is_nocase(word, "error") ||
        sf_json_is_true(SPAN_FIRST(span, "error")))
        span->error = sf_str_or(
            sf_json_text(sf_json_or(message, SPAN_FIRST(span, "otel.status_description"))),
            SF_STR(""));
}

static void read_times(struct span *span, const struct sf_json *record)
{
    /* Jaeger counts microseconds, and ClickHouse nanoseconds. */
    double length = sf_json_to_double(sf_json_get(record, "duration"));
    struct sf_str nanos = id_text(sf_json_get(record, "Duration"));

    for (size_t i = 0; i < nanos.len && sf_is_digit(nanos.ptr[i]); i++)
        length = length * 10 + (nanos.ptr[i] - '0') / 1e3;
    span->start = span_time(span, GIVEN(record, "startTimeUnixNano", "start_time_unix_nano",
                                        "start_time", "startTime", "Timestamp"));
    span->end = span_time(
        span, GIVEN(record, "endTimeUnixNano", "end_time_unix_nano", "end_time", "endTime"));
    if (span->end == NO_TIME && span->start != NO_TIME && length > 0 && length < 1e13)
        span->end = span->start + (int64_t)length;
}

static struct sf_str without_0x(const struct sf_json *id)
{
    struct sf_str text = id_text(id);

    sf_str_skip(&text, "0x");
    for (size_t i = 0; i < text.len; i++)
        if (text.ptr[i] != '0')
            return text;
    return SF_NO_STR; /* all zeros is OpenTelemetry's "none" */
}

static const struct sf_json *trace_id_of(const struct sf_json *record)
{
    return GIVEN(record, "traceId", "trace_id", "context.trace_id", "traceID", "TraceId",
                 "spanContext.traceId");
}

static const struct sf_json *span_id_of(const struct sf_json *record)
{
    return GIVEN(record, "spanId", "span_id", "context.span_id", "spanID", "SpanId",
                 "spanContext.spanId");
}

/* Only what says whose trace it is: a resource repeats on every span. */
static void add_resource(struct span *span, const struct sf_json *resource, struct sf_arena *arena)
{
    static const char *const keys[] = {"service.name",
                                       "service.version",
                                       "deployment.environment",
                                       "deployment.environment.name",
                                       "openinference.project.name",
                                       "agent_name"};

    for (size_t i = 0; i < SF_COUNT(keys); i++)
        if (!sf_json_get(span->attributes, keys[i]))
            span_set(span, keys[i], sf_json_get(resource, keys[i]), arena);
}

struct span otel_read_span(const struct sf_json *record, struct sf_arena *arena)
{
    struct span span = span_new(arena);

    span.trace_id = without_0x(trace_id_of(record));
    span.id = sf_str_or(without_0x(span_id_of(record)), SF_STR(""));
    span.parent_id =
        without_0x(GIVEN(record, "parentSpanId", "parent_span_id", "parent_id", "parent.span_id",
                         "ParentSpanId", "parentSpanContext.spanId", "references.0.spanID"));
    span.name = sf_json_text(GIVEN(record, "name", "operationName", "SpanName"));
    span.events = read_events(record, arena);
    span_add_attributes(
        &span,
        plain_attributes(SF_JSON_FIRST(record, "attributes", "tags", "SpanAttributes"), arena),
        arena);
    span_set(&span, "service.name", sf_json_get(record, "ServiceName"), arena);
    add_resource(
        &span,
        plain_attributes(
            SF_JSON_FIRST(record, "resource.attributes", "resource", "ResourceAttributes"), arena),
        arena);
    read_times(&span, record);
    read_status(&span, record);
    return span;
}

static const struct sf_json *batches_of(const struct sf_json *record)
{
    return SF_JSON_FIRST(record, "resourceSpans", "resource_spans", "batches",
                         "trace.resourceSpans");
}

static bool is_jaeger_trace(const struct sf_json *record)
{
    return sf_json_get(record, "processes") && sf_json_get(record, "spans");
}

static bool recognizes(const struct sf_json *record)
{
    return batches_of(record) || is_jaeger_trace(record) ||
           (trace_id_of(record) && span_id_of(record));
}

static void read_batch(const struct sf_json *batch, struct reading *reading)
{
    const struct sf_json *resource =
        plain_attributes(sf_json_dig(batch, "resource.attributes"), reading->arena);
    const struct sf_json *scopes =
        SF_JSON_FIRST(batch, "scopeSpans", "scope_spans", "instrumentationLibrarySpans");

    SF_EACH_ITEM (scope, scopes) {
        SF_EACH_ITEM (record, sf_json_get(scope, "spans")) {
            struct span span = otel_read_span(record, reading->arena);

            add_resource(&span, resource, reading->arena);
            SF_PUSH(reading->arena, &reading->spans, span);
        }
    }
}

static void read_jaeger_trace(const struct sf_json *trace, struct reading *reading)
{
    SF_EACH_ITEM (record, sf_json_get(trace, "spans")) {
        const struct sf_json *process =
            sf_json_find(sf_json_get(trace, "processes"), sf_json_get_text(record, "processID"));
        struct span span = otel_read_span(record, reading->arena);

        span_set(&span, "service.name", sf_json_get(process, "serviceName"), reading->arena);
        SF_PUSH(reading->arena, &reading->spans, span);
    }
    reading->is_whole = true;
}

static void read_record(const struct sf_json *record, struct reading *reading)
{
    const struct sf_json *batches = batches_of(record);

    SF_EACH_ITEM (batch, batches)
        read_batch(batch, reading);
    if (is_jaeger_trace(record))
        read_jaeger_trace(record, reading);
    else if (!batches)
        SF_PUSH(reading->arena, &reading->spans, otel_read_span(record, reading->arena));
}

const struct format otel_format = {"otel", recognizes, read_record};
