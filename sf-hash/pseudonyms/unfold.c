#include "unfold.h"

#include <float.h>

static const struct sf_json *unfold_at(struct sf_arena *arena, const struct sf_json *value,
                                       size_t depth)
{
    struct sf_str text = sf_str_trim(sf_json_text(value));

    if (sf_json_is(value, SF_JSON_INT) && value->number.len > DBL_DIG)
        return sf_json_string(arena, value->number);
    if (text.len && sf_is_one_of(text.ptr[0], "{[") && depth < SF_JSON_DEPTH_LIMIT)
        value = sf_json_or(sf_json_parse(arena, text, NULL), value);
    if (!sf_json_is_container(value))
        return value;

    struct sf_json *copy = sf_json_edit(arena, value);
    if (copy->type == SF_JSON_ARRAY) {
        SF_EACH (item, &copy->array)
            *item = unfold_at(arena, *item, depth + 1);
    } else {
        SF_EACH (member, &copy->object)
            member->value = unfold_at(arena, member->value, depth + 1);
    }
    return copy;
}

const struct sf_json *unfold(struct sf_arena *arena, const struct sf_json *value)
{
    return unfold_at(arena, value, 0);
}
