#include "trace/shape.h"

#include <math.h>

#include "base/timestamp.h"
#include "redact/redact.h"

/* The number that `value` is or spells, or NULL. */
static const struct sf_json *as_number(struct sf_arena *arena, const struct sf_json *value)
{
    struct sf_str text = sf_str_trim(sf_json_text(value));
    struct sf_buf digits = {0};

    if (value->type == SF_JSON_BOOL)
        return sf_json_int(arena, value->truth);
    if (value->type != SF_JSON_STRING)
        return sf_json_is_number(value) ? value : NULL;

    sf_str_skip(&text, "+");
    while (text.len > 1 && text.ptr[0] == '0' && sf_is_digit(text.ptr[1]))
        text = sf_str_from(text, 1);
    for (size_t i = 0; i < text.len; i++)
        if (text.ptr[i] != '_' || i == 0 || i + 1 == text.len || text.ptr[i - 1] == '_')
            sf_buf_putc(&digits, text.ptr[i]);
    value = sf_json_parse(arena, sf_buf_finish(&digits, arena), NULL);
    return sf_json_is_number(value) ? value : NULL;
}

static const struct sf_json *as_count(struct sf_arena *arena, const struct sf_json *value)
{
    struct sf_str spelling = sf_json_text(value);
    int64_t count;

    value = as_number(arena, value);
    if (sf_json_to_int(value, &count))
        return count >= 0 ? value : NULL;
    if (!value || sf_str_contains(spelling, "e") || sf_str_contains(spelling, "E"))
        return NULL;

    double number = sf_json_to_double(value);
    if (number < 0 || number >= 0x1p63 || number != (double)(int64_t)number)
        return NULL;
    return sf_json_int(arena, (int64_t)number);
}

static const struct sf_json *as_amount(struct sf_arena *arena, const struct sf_json *value)
{
    value = as_number(arena, value);

    double number = sf_json_to_double(value);
    if (!value || number < 0 || isinf(number))
        return NULL;
    return value->type == SF_JSON_FLOAT ? value : sf_json_float(arena, number);
}

static const struct sf_json *as_time(struct sf_arena *arena, const struct sf_json *value)
{
    int64_t micros;

    if (sf_time_parse(sf_json_text(value), &micros) == SF_TIME_ZONED)
        return value;
    if (value->type == SF_JSON_BOOL || !(value = as_number(arena, value)))
        return NULL;

    /* Past the year 2603, a number is taken as milliseconds. */
    double number = sf_json_to_double(value);
    double scaled = number * (fabs(number) > 2e10 ? 1e3 : 1e6);
    if (fabs(scaled) > 1e18)
        return NULL;
    micros = (int64_t)(scaled + (scaled < 0 ? -0.5 : 0.5));
    return sf_time_in_range(micros) ? sf_json_string(arena, sf_time_format(arena, micros)) : NULL;
}

static bool holds_only_text(const struct sf_json *array)
{
    SF_EACH_ITEM (item, array)
        if (item->type != SF_JSON_STRING)
            return false;
    return array->type == SF_JSON_ARRAY;
}

/* `value` in the field's usual form, or NULL if it does not fit. */
static const struct sf_json *fit(const struct sf_field *field, struct sf_arena *arena,
                                 const struct sf_json *value)
{
    if (value->type == SF_JSON_NULL && field->need == SF_NULLABLE)
        return value;
    switch (field->kind) {
    case SF_FIELD_TEXT:
        return value->type == SF_JSON_STRING ? value : NULL;
    case SF_FIELD_NAME:
        return sf_json_text(value).len ? value : NULL;
    case SF_FIELD_WORD:
        return sf_word_or(value, field->words, -1) >= 0 ? value : NULL;
    case SF_FIELD_COUNT:
        return as_count(arena, value);
    case SF_FIELD_AMOUNT:
        return as_amount(arena, value);
    case SF_FIELD_TIME:
        return as_time(arena, value);
    case SF_FIELD_TEXTS:
        return holds_only_text(value) ? value : NULL;
    case SF_FIELD_ARRAY:
        return value->type == SF_JSON_ARRAY ? value : NULL;
    case SF_FIELD_OBJECT:
        return value->type == SF_JSON_OBJECT ? value : NULL;
    default:
        return value;
    }
}

static const char *describe(const struct sf_field *field, struct sf_arena *arena)
{
    static const char *const kinds[] = {
        [SF_FIELD_TEXT] = "a string",
        [SF_FIELD_NAME] = "a string that is not empty",
        [SF_FIELD_COUNT] = "a whole number, 0 or more",
        [SF_FIELD_AMOUNT] = "a number, 0 or more",
        [SF_FIELD_TIME] = "a time with a zone, such as 2026-01-01T09:00:00Z",
        [SF_FIELD_TEXTS] = "an array of strings",
        [SF_FIELD_ARRAY] = "an array",
        [SF_FIELD_OBJECT] = "an object",
    };
    struct sf_buf words = {0};

    if (field->kind != SF_FIELD_WORD)
        return kinds[field->kind];
    for (size_t i = 0; field->words[i]; i++)
        sf_buf_printf(&words, "%s\"%s\"", i ? " or " : "", field->words[i]);
    return sf_buf_finish(&words, arena).ptr;
}

static const struct sf_field *find_field(const struct sf_field *fields, struct sf_str key)
{
    for (; fields && fields->name.ptr; fields++)
        if (sf_str_equal(fields->name, key))
            return fields;
    return NULL;
}

static int check_required(const struct sf_shape *shape, const struct sf_field *fields,
                          const void *record, struct sf_err *err)
{
    for (; fields && fields->name.ptr; fields++)
        if (fields->need == SF_REQUIRED && !*sf_field_slot(fields, record))
            return sf_invalid(err, shape->code, "%s needs the field \"%s\"", shape->what,
                              fields->name.ptr);
    return 0;
}

int sf_shape_read(const struct sf_shape *shape, struct sf_arena *arena,
                  const struct sf_json *object, void *record, struct sf_err *err)
{
    const struct sf_field *next = shape->fields; /* fields mostly come in the table's order */

    if (!sf_json_is(object, SF_JSON_OBJECT))
        return sf_invalid(err, shape->code, "%s must be an object, not %s", shape->what,
                          sf_json_describe(object));
    SF_EACH_MEMBER (member, object) {
        const struct sf_field *field = find_field(next, member->key);

        if (!field)
            field = find_field(shape->more_fields, member->key);
        if (!field)
            field = find_field(shape->fields, member->key);
        if (!field)
            return sf_invalid(err, shape->code, "%s cannot have the field \"%s\"", shape->what,
                              sf_show(member->key).text);

        const struct sf_json *value = fit(field, arena, member->value);
        if (!value)
            return sf_invalid(err, shape->code, "in %s, \"%s\" must be %s", shape->what,
                              field->name.ptr, describe(field, arena));
        *sf_field_slot(field, record) = value;
        next = field + 1;
    }
    if (check_required(shape, shape->fields, record, err) < 0)
        return -1;
    return check_required(shape, shape->more_fields, record, err);
}

int64_t sf_count_or(const struct sf_json *count, int64_t fallback)
{
    int64_t number;

    return sf_json_to_int(count, &number) ? number : fallback;
}

int sf_word_or(const struct sf_json *word, const char *const *words, int fallback)
{
    int index = sf_json_is(word, SF_JSON_STRING) ? sf_str_index(sf_json_text(word), words) : -1;

    return index >= 0 ? index : fallback;
}
