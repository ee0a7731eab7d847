/*
 * Checking an object against a table of fields, as leniently as Stepfork does: a count may come as
 * "1", 1.0 or true, and a time as seconds since 1970. Such values are handed on in their usual
 * form.
 */
#ifndef SF_TRACE_SHAPE_H
#define SF_TRACE_SHAPE_H

#include "json/json.h"

enum sf_field_kind {
    SF_FIELD_ANY,
    SF_FIELD_TEXT,
    SF_FIELD_NAME,   /* text that is not empty */
    SF_FIELD_WORD,   /* one of `words` */
    SF_FIELD_COUNT,  /* an integer, not negative */
    SF_FIELD_AMOUNT, /* a float, not negative */
    SF_FIELD_TIME,   /* with a zone */
    SF_FIELD_TEXTS,  /* an array of strings */
    SF_FIELD_ARRAY,
    SF_FIELD_OBJECT,
};

enum sf_field_need {
    SF_OPTIONAL,
    SF_NULLABLE, /* may be absent or null */
    SF_REQUIRED,
};

/* A table of fields ends with {0}. */
struct sf_field {
    struct sf_str name;
    enum sf_field_kind kind;
    enum sf_field_need need;
    size_t offset; /* of the `const struct sf_json *` that receives the value */
    const char *const *words;
};

#define SF_FIELD(record, member, key, field_kind, field_need, ...) \
    {.name = {key, sizeof(key) - 1},                               \
     .kind = SF_FIELD_##field_kind,                                \
     .need = SF_##field_need,                                      \
     .offset = offsetof(record, member),                           \
     __VA_ARGS__}

static inline const struct sf_json **sf_field_slot(const struct sf_field *field, const void *record)
{
    return (const struct sf_json **)((const char *)record + field->offset);
}

struct sf_shape {
    const char *what; /* for messages: "the manifest" */
    const char *code;
    const struct sf_field *fields;
    const struct sf_field *more_fields; /* may be NULL */
};

/* Store each member of `object` in its slot of `record`, whose slots start as NULL. */
SF_MUST_USE int sf_shape_read(const struct sf_shape *shape, struct sf_arena *arena,
                              const struct sf_json *object, void *record, struct sf_err *err);

/* The value of a field that was read as a count or a word, or `fallback` if it is not set. */
int64_t sf_count_or(const struct sf_json *count, int64_t fallback);
int sf_word_or(const struct sf_json *word, const char *const *words, int fallback);

#endif
