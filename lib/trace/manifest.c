#include "trace/manifest.h"

#include "redact/redact.h"

/* The manifest, and the top-level fields that it keeps in another form. */
struct reading {
    struct sf_manifest manifest;
    const struct sf_json *format, *schema_version, *status, *failure, *environment, *totals;
};

static const char *const formats[] = {"stepfork", NULL};

#define OUTER(member, ...) SF_FIELD(struct reading, member, #member, __VA_ARGS__, )
#define FIELD(member, ...) SF_FIELD(struct reading, manifest.member, #member, __VA_ARGS__, )
#define INNER(group, member, ...) SF_FIELD(struct sf_manifest, group.member, #member, __VA_ARGS__, )

static const struct sf_field top_fields[] = {
    OUTER(format, WORD, OPTIONAL, .words = formats),
    OUTER(schema_version, TEXT, REQUIRED),
    FIELD(run_id, NAME, REQUIRED),
    FIELD(agent_name, NAME, REQUIRED),
    FIELD(created_at, TIME, REQUIRED),
    OUTER(status, WORD, REQUIRED, .words = sf_run_status_names),
    OUTER(failure, OBJECT, NULLABLE),
    OUTER(environment, OBJECT, OPTIONAL),
    OUTER(totals, OBJECT, OPTIONAL),
    {.name = {0}},
};

static const struct sf_field failure_fields[] = {
    INNER(failure, type, NAME, REQUIRED),
    INNER(failure, message, NAME, REQUIRED),
    INNER(failure, step, COUNT, REQUIRED),
    {.name = {0}},
};

static const struct sf_field environment_fields[] = {
    INNER(environment, python, TEXT, NULLABLE),
    INNER(environment, os, TEXT, NULLABLE),
    INNER(environment, stepfork_version, TEXT, NULLABLE),
    {.name = {0}},
};

static const struct sf_field totals_fields[] = {
    INNER(totals, events, COUNT, OPTIONAL),      INNER(totals, llm_calls, COUNT, OPTIONAL),
    INNER(totals, tool_calls, COUNT, OPTIONAL),  INNER(totals, cost_usd, AMOUNT, NULLABLE),
    INNER(totals, duration_ms, COUNT, NULLABLE), {.name = {0}},
};

bool sf_is_manifest(const struct sf_json *record)
{
    return !sf_json_get(record, "type") && sf_json_get(record, "format");
}

int sf_check_schema_version(const struct sf_json *object, struct sf_err *err)
{
    const struct sf_json *version = sf_json_get(object, "schema_version");
    struct sf_str text = sf_json_text(version);

    if (!sf_json_is(object, SF_JSON_OBJECT) || sf_str_is(text, SF_SCHEMA_VERSION))
        return 0;
    return sf_invalid(err, "unsupported_schema",
                      "unsupported schema version (%s); schema_version must be \"" SF_SCHEMA_VERSION
                      "\"",
                      text.ptr ? sf_show(text).text : sf_json_describe(version));
}

static int read_part(const char *what, const struct sf_field *fields, struct sf_arena *arena,
                     const struct sf_json *part, struct sf_manifest *manifest, struct sf_err *err)
{
    struct sf_shape shape = {what, "invalid_manifest", fields, NULL};

    return sf_json_is_set(part) ? sf_shape_read(&shape, arena, part, manifest, err) : 0;
}

int sf_manifest_read(struct sf_manifest *manifest, struct sf_arena *arena,
                     const struct sf_json *record, struct sf_err *err)
{
    static const struct sf_shape shape = {"the manifest", "invalid_manifest", top_fields, NULL};
    struct reading top = {0};

    if (sf_check_schema_version(record, err) < 0 ||
        sf_shape_read(&shape, arena, record, &top, err) < 0)
        return -1;
    *manifest = top.manifest;
    manifest->status = sf_word_or(top.status, sf_run_status_names, SF_RUNNING);
    if (read_part("the manifest's failure", failure_fields, arena, top.failure, manifest, err) <
            0 ||
        read_part("the manifest's environment", environment_fields, arena, top.environment,
                  manifest, err) < 0 ||
        read_part("the manifest's totals", totals_fields, arena, top.totals, manifest, err) < 0)
        return -1;
    if ((manifest->status == SF_FAILED) != sf_json_is_set(top.failure))
        return sf_invalid(err, shape.code,
                          "the manifest must have a failure if, and only if, its status is failed");
    return 0;
}

static const struct sf_json *part_to_json(const struct sf_field *fields,
                                          const struct sf_manifest *manifest,
                                          struct sf_arena *arena)
{
    struct sf_json *part = sf_json_object(arena);

    for (; fields->name.ptr; fields++) {
        const struct sf_json *value = *sf_field_slot(fields, manifest);

        sf_json_add(arena, part, fields->name,
                    !value && fields->need == SF_OPTIONAL ? sf_json_int(arena, 0) : value);
    }
    return part;
}

struct sf_json *sf_manifest_to_json(const struct sf_manifest *manifest, struct sf_arena *arena)
{
    struct sf_json *object = sf_json_object(arena);

    sf_json_set_cstring(arena, object, "format", formats[0]);
    sf_json_set_cstring(arena, object, "schema_version", SF_SCHEMA_VERSION);
    sf_json_set(arena, object, "run_id", manifest->run_id);
    sf_json_set(arena, object, "agent_name", manifest->agent_name);
    sf_json_set(arena, object, "created_at", manifest->created_at);
    sf_json_set_cstring(arena, object, "status", sf_run_status_names[manifest->status]);
    sf_json_set(arena, object, "failure",
                manifest->status == SF_FAILED ? part_to_json(failure_fields, manifest, arena)
                                              : NULL);
    sf_json_set(arena, object, "environment", part_to_json(environment_fields, manifest, arena));
    if (manifest->totals.events)
        sf_json_set(arena, object, "totals", part_to_json(totals_fields, manifest, arena));
    return object;
}
