#include "trace/mistaken.h"

#include "trace/manifest.h"

static const char an_export[] = "a trace export (convert it with sf-import)";

/* A record is recognised by having both keys. */
static const struct {
    const char *keys[2];
    const char *description;
} signs[] = {
    {{"sf_shard", "sf_shard"},
     "a state of sf-reconstruct --shard (combine it with sf-reconstruct --merge)"},
    {{"sf_system", "roles"}, "a system (the output of sf-reconstruct)"},
    {{"tool_name", "source"}, "a result of sf-match"},
    {{"tool_name", "tool_name"}, "a call for sf-match"},
    {{"valid", "events"}, "a report of sf-validate (leave out --report to pass the events on)"},
    {{"code", "event_id"}, "a report of sf-validate (leave out --report to pass the events on)"},
    {{"action", "action"}, "an answer of sf-replay"},
    {{"verdict", "verdict"}, "a verdict of sf-replay"},
    {{"equivalent", "equivalent"}, "a report of sf-diff"},
    {{"timeline", "integrity"}, "a report of sf-inspect"},
    {{"kind", "role"}, "a line of sf-calls"},
    {{"algorithm", "files"}, "a bundle's integrity.json (name the .sftrace folder instead)"},
    {{"schema_version", "entries"},
     "a bundle's redactions.json (name the .sftrace folder instead)"},
    {{"observations", "observations"}, an_export},
    {{"resourceSpans", "resourceSpans"}, an_export},
    {{"spans", "spans"}, an_export},
    {{"traceId", "traceId"}, an_export},
    {{"trace_id", "trace_id"}, an_export},
    {{"messages", "messages"}, an_export},
};

bool sf_is_run_record(const struct sf_json *record)
{
    return sf_is_manifest(record) ||
           sf_word_or(sf_json_get(record, "type"), sf_event_type_names, -1) >= 0;
}

const char *sf_mistaken_record(const struct sf_json *record)
{
    for (size_t i = 0; i < SF_COUNT(signs); i++)
        if (sf_json_get(record, signs[i].keys[0]) && sf_json_get(record, signs[i].keys[1]))
            return signs[i].description;
    return NULL;
}

const char *sf_describe_record(const struct sf_json *record)
{
    const char *known = sf_mistaken_record(record);

    if (known)
        return known;
    if (sf_is_run_record(record))
        return "part of a run (sf-reconstruct makes a system from runs)";
    return sf_json_is(record, SF_JSON_OBJECT) ? "some other object" : sf_json_describe(record);
}
