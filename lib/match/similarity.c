#include "match/similarity.h"

#include <math.h>

struct sf_query sf_query_of(struct sf_arena *arena, const struct sf_json *arguments)
{
    struct sf_query query = {.arguments = sf_json_sorted(arena, arguments)};

    query.probes = SF_NEW_ARRAY(arena, struct sf_probe *, sf_json_count(arguments));
    for (size_t i = 0; i < sf_json_count(arguments); i++) {
        struct sf_str text = sf_json_text(query.arguments->object.items[i].value);

        if (text.ptr)
            query.probes[i] = sf_probe_new(arena, text);
    }
    return query;
}

bool sf_same_value(const struct sf_json *a, const struct sf_json *b)
{
    if (sf_json_equal(a, b))
        return true;
    if (!(sf_json_is_number(a) && sf_json_is_number(b) && a->type != b->type) &&
        !(sf_json_is_container(a) && sf_json_is(b, a->type) &&
          sf_json_count(a) == sf_json_count(b)))
        return false;
    return strcmp(sf_json_digest(a, SF_JSON_BY_VALUE).hex,
                  sf_json_digest(b, SF_JSON_BY_VALUE).hex) == 0;
}

static double number_score(const struct sf_json *a, const struct sf_json *b)
{
    double left = sf_json_to_double(a);
    double right = sf_json_to_double(b);
    double gap = fabs(left - right);
    int64_t whole[2];
    int64_t difference;

    /* Python subtracts integers exactly, which matters above 2^53. */
    if (sf_json_to_int(a, &whole[0]) && sf_json_to_int(b, &whole[1]) &&
        !__builtin_sub_overflow(whole[0], whole[1], &difference))
        gap = fabs((double)difference);

    double score = 1 - gap / SF_MAX(SF_MAX(fabs(left), fabs(right)), 1);
    return score > 0 ? score : 0;
}

static double score(struct sf_query *query, size_t place, const struct sf_json *recorded,
                    bool is_ceiling)
{
    const struct sf_json *asked = query->arguments->object.items[place].value;
    struct sf_probe *probe = query->probes[place];

    if (sf_same_value(asked, recorded))
        return 1;
    if (probe && recorded->type == SF_JSON_STRING)
        return is_ceiling ? sf_probe_ceiling(probe, sf_json_text(recorded))
                          : sf_probe_ratio(probe, sf_json_text(recorded), &query->is_cut_short);
    return sf_json_is_number(asked) && sf_json_is_number(recorded) ? number_score(asked, recorded)
                                                                   : 0;
}

static double mean_score(struct sf_query *query, const struct sf_json *recorded, bool is_ceiling)
{
    size_t ours = sf_json_count(query->arguments);
    size_t theirs = sf_json_count(recorded);
    size_t shared = 0;
    double total = 0;

    for (size_t i = 0, j = 0; i < ours && j < theirs;) {
        int order =
            sf_str_compare(query->arguments->object.items[i].key, recorded->object.items[j].key);

        if (order == 0) {
            total += score(query, i, recorded->object.items[j].value, is_ceiling);
            shared++;
        }
        i += order <= 0;
        j += order >= 0;
    }
    return ours + theirs ? total / (double)(ours + theirs - shared) : 1;
}

double sf_query_similarity(struct sf_query *query, const struct sf_json *recorded)
{
    return mean_score(query, recorded, false);
}

double sf_query_ceiling(struct sf_query *query, const struct sf_json *recorded)
{
    return mean_score(query, recorded, true);
}
