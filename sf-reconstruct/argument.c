#include "argument.h"

#include <math.h>
#include <stdio.h>

#include "base/utf8.h"
#include "trace/shape.h"

enum {
    MOST_SAMPLES = 10,
    MOST_FLOAT_DIGITS = 320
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

/* A float that is as large as an integer is whole, so it has exact digits too. */
static struct sf_str digits_of(const struct sf_json *whole, char room[MOST_FLOAT_DIGITS])
{
    if (whole->type == SF_JSON_INT)
        return whole->number;
    snprintf(room, MOST_FLOAT_DIGITS, "%.0f", sf_json_to_double(whole));
    return sf_str_of(room);
}

/* Doubles cannot tell large integers apart, so a tie goes to the digits. */
static bool is_less(const struct sf_json *a, const struct sf_json *b)
{
    double left = sf_json_to_double(a);
    double right = sf_json_to_double(b);
    char rooms[2][MOST_FLOAT_DIGITS];

    if (left != right || fabs(left) < 0x1p53)
        return left < right;

    struct sf_str one = digits_of(a, rooms[0]);
    struct sf_str other = digits_of(b, rooms[1]);
    int order = one.len == other.len ? sf_str_compare(one, other) : (one.len < other.len ? -1 : 1);
    return left < 0 ? order > 0 : order < 0;
}

/* A rising id would leave a copy behind for each call, so the text has one buffer. */
static void set_bound(struct bound *bound, struct sf_arena *arena, const struct sf_json *number)
{
    if (!bound->text || number->number.len > bound->room) {
        bound->room = 2 * number->number.len;
        bound->text = sf_arena_alloc(arena, bound->room + 1);
    }
    memcpy(bound->text, number->number.ptr, number->number.len);
    bound->text[number->number.len] = '\0';
    bound->value = (struct sf_json){number->type, .number = {bound->text, number->number.len}};
}

static void note_number(struct argument *argument, struct sf_arena *arena,
                        const struct sf_json *number)
{
    if (!argument->least.text || is_less(number, &argument->least.value))
        set_bound(&argument->least, arena, number);
    if (!argument->most.text || is_less(&argument->most.value, number))
        set_bound(&argument->most, arena, number);
}

static void note_length(struct argument *argument, size_t length)
{
    argument->shortest =
        has_type(argument, SF_JSON_STRING) ? SF_MIN(argument->shortest, length) : length;
    argument->longest = SF_MAX(argument->longest, length);
    argument->types |= 1U << SF_JSON_STRING;
}

void argument_add(struct argument *argument, struct sf_arena *arena, const struct sf_json *value)
{
    struct sf_digest digest = sf_json_fingerprint(value);

    if (!digest_set_add(&argument->distinct, arena, sf_digest_key(&digest)))
        return;
    if (!argument->samples)
        argument->samples = sf_json_array(arena);
    if (sf_json_count(argument->samples) < MOST_SAMPLES)
        sf_json_push(arena, argument->samples, sf_json_copy(arena, value));
    if (sf_json_is_number(value))
        note_number(argument, arena, value);
    else if (value->type == SF_JSON_STRING)
        note_length(argument, sf_utf8_length(sf_json_text(value)));
    argument->types |= 1U << value->type;
}

void argument_merge(struct argument *argument, struct sf_arena *arena,
                    const struct sf_json *profile)
{
    SF_EACH_ITEM (sample, sf_json_get(profile, "sample_values"))
        argument_add(argument, arena, sample);
    SF_EACH_ITEM (bound, sf_json_get(profile, "numeric_range"))
        if (sf_json_is_number(bound))
            note_number(argument, arena, bound);
    SF_EACH_ITEM (length, sf_json_get(profile, "string_length_range"))
        note_length(argument, (size_t)sf_count_or(length, 0));
    SF_EACH_ITEM (name, sf_json_get(profile, "observed_types"))
        for (size_t i = 0; i < SF_COUNT(type_names); i++)
            if (sf_str_is(sf_json_text(name), type_names[i].python))
                argument->types |= 1U << type_names[i].type;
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
    sf_json_set_count(arena, profile, "distinct_value_count", argument->distinct.members.count);
    sf_json_set(arena, profile, "sample_values", argument->samples);
    sf_json_set(arena, profile, "numeric_range",
                argument->least.text ? pair(arena, &argument->least.value, &argument->most.value)
                                     : NULL);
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
