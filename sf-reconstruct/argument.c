#include "argument.h"

#include "base/utf8.h"

enum {
    MOST_SAMPLES = 10
};

/* Sorted by Python's name. */
static const struct {
    enum sf_json_type type;
    const char *python;
    const char *schema;
} type_names[] = {
    {SF_JSON_NULL, "NoneType", "null"}, {SF_JSON_BOOL, "bool", "boolean"},
    {SF_JSON_OBJECT, "dict", "object"}, {SF_JSON_FLOAT, "float", "number"},
    {SF_JSON_INT, "int", "integer"},    {SF_JSON_ARRAY, "list", "array"},
    {SF_JSON_STRING, "str", "string"},
};

static bool has_type(const struct argument *argument, enum sf_json_type type)
{
    return argument->types >> type & 1;
}

/* Integers are compared by their digits, since doubles cannot tell large ones apart. */
static bool is_less(const struct sf_json *a, const struct sf_json *b)
{
    double left = sf_json_to_double(a);
    double right = sf_json_to_double(b);

    if (left != right || a->type != SF_JSON_INT || b->type != SF_JSON_INT)
        return left < right;

    int order = a->number.len == b->number.len ? sf_str_compare(a->number, b->number)
                                               : (a->number.len < b->number.len ? -1 : 1);
    return left < 0 ? order > 0 : order < 0;
}

void argument_add(struct argument *argument, struct sf_arena *arena, const struct sf_json *value)
{
    struct sf_digest digest = sf_json_fingerprint(value);

    if (!sf_map_add(&argument->distinct, arena, sf_digest_key(&digest)))
        return;
    if (!argument->samples)
        argument->samples = sf_json_array(arena);
    if (sf_json_count(argument->samples) < MOST_SAMPLES)
        sf_json_push(arena, argument->samples, sf_json_copy(arena, value));
    if (sf_json_is_number(value)) {
        if (!argument->least || is_less(value, argument->least))
            argument->least = sf_json_copy(arena, value);
        if (!argument->most || is_less(argument->most, value))
            argument->most = sf_json_copy(arena, value);
    } else if (value->type == SF_JSON_STRING) {
        size_t length = sf_utf8_length(sf_json_text(value));

        argument->shortest =
            has_type(argument, SF_JSON_STRING) ? SF_MIN(argument->shortest, length) : length;
        argument->longest = SF_MAX(argument->longest, length);
    }
    argument->types |= 1U << value->type;
}

static const struct sf_json *pair(struct sf_arena *arena, const struct sf_json *low,
                                  const struct sf_json *high)
{
    struct sf_json *range = sf_json_array(arena);

    sf_json_push(arena, range, low);
    sf_json_push(arena, range, high);
    return range;
}

const struct sf_json *argument_to_json(const struct argument *argument, struct sf_arena *arena)
{
    struct sf_json *profile = sf_json_object(arena);
    struct sf_json *types = sf_json_array(arena);
    const struct sf_json *lengths = pair(arena, sf_json_int(arena, (int64_t)argument->shortest),
                                         sf_json_int(arena, (int64_t)argument->longest));

    for (size_t i = 0; i < SF_COUNT(type_names); i++)
        if (has_type(argument, type_names[i].type))
            sf_json_push(arena, types, sf_json_cstring(arena, type_names[i].python));
    sf_json_set(arena, profile, "observed_types", types);
    sf_json_set_count(arena, profile, "distinct_value_count", argument->distinct.count);
    sf_json_set(arena, profile, "sample_values", argument->samples);
    sf_json_set(arena, profile, "numeric_range",
                argument->least ? pair(arena, argument->least, argument->most) : NULL);
    sf_json_set(arena, profile, "string_length_range",
                has_type(argument, SF_JSON_STRING) ? lengths : NULL);
    return profile;
}

const struct sf_json *argument_schema(const struct argument *argument, struct sf_arena *arena)
{
    struct sf_json *schema = sf_json_object(arena);
    struct sf_json *types = sf_json_array(arena);

    for (size_t i = 0; i < SF_COUNT(type_names); i++) {
        bool is_covered = type_names[i].type == SF_JSON_INT && has_type(argument, SF_JSON_FLOAT);

        if (has_type(argument, type_names[i].type) && !is_covered)
            sf_json_push(arena, types, sf_json_cstring(arena, type_names[i].schema));
    }
    sf_json_set(arena, schema, "type", sf_json_count(types) == 1 ? sf_json_at(types, 0) : types);
    return schema;
}
