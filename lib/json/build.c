/* Making and copying values. */
#include <math.h>

#include "base/utf8.h"
#include "json/json.h"
#include "json/number.h"

const struct sf_json sf_json_null = {.type = SF_JSON_NULL};

static struct sf_json *new_value(struct sf_arena *arena, enum sf_json_type type)
{
    struct sf_json *value = sf_arena_alloc(arena, sizeof(*value));

    *value = (struct sf_json){.type = type};
    return value;
}

static const struct sf_json *new_number(struct sf_arena *arena, enum sf_json_type type,
                                        struct sf_str text)
{
    struct sf_json *value = new_value(arena, type);

    value->number = sf_arena_copy(arena, text);
    return value;
}

const struct sf_json *sf_json_bool(bool truth)
{
    static const struct sf_json booleans[] = {{SF_JSON_BOOL, .truth = false},
                                              {SF_JSON_BOOL, .truth = true}};

    return &booleans[truth];
}

const struct sf_json *sf_json_int(struct sf_arena *arena, int64_t number)
{
    char digits[24];
    size_t first = sizeof(digits);
    uint64_t magnitude = number < 0 ? 0 - (uint64_t)number : (uint64_t)number;

    do {
        digits[--first] = (char)('0' + magnitude % 10);
        magnitude /= 10;
    } while (magnitude);
    if (number < 0)
        digits[--first] = '-';
    return new_number(arena, SF_JSON_INT, (struct sf_str){digits + first, sizeof(digits) - first});
}

const struct sf_json *sf_json_float(struct sf_arena *arena, double number)
{
    struct sf_number_text room;

    if (!isfinite(number))
        return &sf_json_null;
    return new_number(arena, SF_JSON_FLOAT, sf_number_format(number, &room));
}

const struct sf_json *sf_json_string(struct sf_arena *arena, struct sf_str text)
{
    if (!text.ptr)
        return &sf_json_null;

    struct sf_json *value = new_value(arena, SF_JSON_STRING);
    value->string.text = text;
    return value;
}

const struct sf_json *sf_json_cstring(struct sf_arena *arena, const char *text)
{
    return sf_json_string(arena, sf_utf8_repair(arena, sf_arena_copy(arena, sf_str_of(text))));
}

struct sf_json *sf_json_array(struct sf_arena *arena)
{
    return new_value(arena, SF_JSON_ARRAY);
}

struct sf_json *sf_json_object(struct sf_arena *arena)
{
    return new_value(arena, SF_JSON_OBJECT);
}

void sf_json_push(struct sf_arena *arena, struct sf_json *array, const struct sf_json *item)
{
    SF_PUSH(arena, &array->array, item ? item : &sf_json_null);
}

void sf_json_add(struct sf_arena *arena, struct sf_json *object, struct sf_str key,
                 const struct sf_json *value)
{
    SF_PUSH(arena, &object->object, (struct sf_json_member){key, value ? value : &sf_json_null});
}

void sf_json_put(struct sf_arena *arena, struct sf_json *object, struct sf_str key,
                 const struct sf_json *value)
{
    SF_EACH (member, &object->object) {
        if (sf_str_equal(member->key, key)) {
            member->value = value ? value : &sf_json_null;
            return;
        }
    }
    sf_json_add(arena, object, key, value);
}

void sf_json_set_text(struct sf_arena *arena, struct sf_json *object, const char *key,
                      struct sf_str text)
{
    sf_json_set(arena, object, key, sf_json_string(arena, text));
}

void sf_json_set_cstring(struct sf_arena *arena, struct sf_json *object, const char *key,
                         const char *text)
{
    sf_json_set(arena, object, key, sf_json_cstring(arena, text));
}

void sf_json_set_count(struct sf_arena *arena, struct sf_json *object, const char *key,
                       size_t count)
{
    sf_json_set(arena, object, key, sf_json_int(arena, (int64_t)count));
}

void sf_json_remove(struct sf_json *object, const char *key)
{
    size_t kept = 0;

    SF_EACH (member, &object->object)
        if (!sf_str_is(member->key, key))
            object->object.items[kept++] = *member;
    object->object.count = kept;
}

const struct sf_json *sf_json_sorted_keys(struct sf_arena *arena, const struct sf_map *map)
{
    struct sf_map sorted = sf_map_sorted(map, arena);
    struct sf_json *keys = sf_json_array(arena);

    SF_EACH (entry, &sorted)
        sf_json_push(arena, keys, sf_json_string(arena, entry->key));
    return keys;
}

static void *copy_bytes(struct sf_arena *arena, const void *bytes, size_t size)
{
    return size ? memcpy(sf_arena_alloc(arena, size), bytes, size) : NULL;
}

struct sf_json *sf_json_edit(struct sf_arena *arena, const struct sf_json *container)
{
    struct sf_json *copy = new_value(arena, container->type);
    size_t count = sf_json_count(container);

    if (container->type == SF_JSON_ARRAY) {
        copy->array.items = copy_bytes(arena, container->array.items, count * sizeof(void *));
        copy->array.count = copy->array.capacity = count;
    } else {
        copy->object.items =
            copy_bytes(arena, container->object.items, count * sizeof(struct sf_json_member));
        copy->object.count = copy->object.capacity = count;
    }
    return copy;
}

const struct sf_json *sf_json_copy(struct sf_arena *arena, const struct sf_json *value)
{
    struct sf_json *copy;

    if (!value)
        return NULL;
    switch (value->type) {
    case SF_JSON_NULL:
        return &sf_json_null;
    case SF_JSON_BOOL:
        return sf_json_bool(value->truth);
    case SF_JSON_INT:
    case SF_JSON_FLOAT:
        return new_number(arena, value->type, value->number);
    case SF_JSON_STRING:
        return sf_json_string(arena, sf_arena_copy(arena, sf_json_text(value)));
    case SF_JSON_ARRAY:
        copy = sf_json_edit(arena, value);
        SF_EACH (item, &copy->array)
            *item = sf_json_copy(arena, *item);
        return copy;
    default:
        copy = sf_json_edit(arena, value);
        SF_EACH (member, &copy->object) {
            member->key = sf_arena_copy(arena, member->key);
            member->value = sf_json_copy(arena, member->value);
        }
        return copy;
    }
}
