#include "collector.h"

#include "redact/redact.h"
#include "trace/mistaken.h"

enum {
    MOST_KEYS_SHOWN = 20
};

struct loose_trace {
    struct origin origin;
    span_list spans;
};

/* Under these keys, APIs and dumps list their records. */
static const char *const list_keys[] = {"data", "traces", "spans", "runs", "events",
                                        "rows", "post",   "patch", NULL};

static const char *describe(const struct sf_json *record, struct sf_arena *scratch)
{
    struct sf_buf keys = {0};

    if (!sf_json_members(record) || SF_JSON_FIRST(record, "sf_system", "sf_shard") ||
        sf_is_run_record(record))
        return sf_describe_record(record);
    for (size_t i = 0; i < SF_MIN(sf_json_count(record), MOST_KEYS_SHOWN); i++)
        sf_buf_printf(&keys, "%s %s", i ? "," : "an object with the keys",
                      sf_show(record->object.items[i].key).text);
    return sf_str_or(sf_buf_finish(&keys, scratch), SF_STR("an empty object")).ptr;
}

static void skip_unknown(struct collector *collector, const struct sf_json *record,
                         struct origin origin, struct sf_arena *scratch)
{
    struct sf_err cause;

    sf_err_set(&cause, SF_EXIT_INVALID, "unknown_format",
               "expected a trace export (%s), but this is %s",
               collector->format ? collector->format->name : format_names(scratch),
               describe(record, scratch));
    sf_err_set_place(&cause, origin.path, origin.line);
    importer_skip(collector->importer, &cause);
}

static void keep_loose(struct collector *collector, const span_list *spans, struct origin origin)
{
    struct sf_arena *arena = &collector->arena;

    SF_EACH (span, spans) {
        struct loose_trace *trace =
            SF_MAP_ENSURE(&collector->loose, arena, span->trace_id, struct loose_trace);

        if (!trace->spans.count)
            trace->origin = origin;
        SF_PUSH(arena, &trace->spans, span_copy(span, arena));
    }
}

static bool is_page(const struct sf_json *record)
{
    SF_EACH_MEMBER (member, record)
        if (member->value->type == SF_JSON_ARRAY && sf_str_index(member->key, list_keys) >= 0)
            return true;
    return false;
}

static const struct format *choose_format(const struct collector *collector,
                                          const struct sf_json *record)
{
    if (!collector->format)
        return format_of(record);
    return collector->format->recognizes(record) ? collector->format : NULL;
}

int collector_take(struct collector *collector, const struct sf_json *record, struct origin origin,
                   struct sf_arena *scratch, struct sf_err *err)
{
    const struct format *format = choose_format(collector, record);
    struct reading reading = {.arena = scratch, .ordinal = collector->ordinal};

    if (format) {
        collector->ordinal++;
        origin.format = format->name;
        format->read(record, &reading);
        if (reading.is_whole)
            return importer_take(collector->importer, &reading.spans, &origin, scratch, err);
        keep_loose(collector, &reading.spans, origin);
    } else if (is_page(record)) {
        SF_EACH_MEMBER (member, record)
            SF_EACH_ITEM (item, sf_str_index(member->key, list_keys) >= 0 ? member->value : NULL)
                if (collector_take(collector, item, origin, scratch, err) < 0)
                    return -1;
    } else {
        skip_unknown(collector, record, origin, scratch);
    }
    return 0;
}

int collector_finish(struct collector *collector, struct sf_err *err)
{
    struct sf_arena scratch = {0};
    int rc = 0;

    for (size_t i = 0; rc == 0 && i < collector->loose.count; i++) {
        const struct loose_trace *trace = collector->loose.items[i].value;

        rc = importer_take(collector->importer, &trace->spans, &trace->origin, &scratch, err);
        sf_arena_reset(&scratch);
    }
    sf_arena_release(&scratch);
    return rc;
}
