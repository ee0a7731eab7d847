#include "match/columns.h"

#include <math.h>

#include "base/utf8.h"

enum {
    BINS = 32,
    LONGEST_BINNED = INT16_MAX
};

/* What a ceiling needs to know of a value. */
struct outline {
    enum {
        TEXT,
        NUMBER,
        OTHER
    } kind;
    union {
        size_t length;
        double number;
        uint64_t hash;
    };
    int16_t bins[BINS]; /* a text's characters, counted by their lowest bits */
};

struct cell {
    uint32_t set, value;
};

/* One name's distinct values, and which set has which. */
struct column {
    struct sf_map known; /* the values' digests, in the order of `values` */
    SF_VEC(struct outline) values;
    SF_VEC(struct cell) cells;
};

static struct outline outline_of(const struct sf_json *value)
{
    struct sf_str text = sf_json_text(value);
    struct outline outline = {.kind = TEXT};

    if (sf_json_is_number(value))
        return (struct outline){NUMBER, .number = sf_json_to_double(value)};
    if (value->type != SF_JSON_STRING)
        return (struct outline){OTHER, .hash = sf_json_hash(value)};
    outline.length = sf_utf8_length(text);
    for (size_t at = 0; outline.length <= LONGEST_BINNED && at < text.len;)
        outline.bins[sf_utf8_next(text, &at) % BINS]++;
    return outline;
}

/* No more characters can match than the two have in common, in any order. */
static double text_ceiling(const struct outline *a, const struct outline *b)
{
    size_t total = a->length + b->length;
    size_t matches = SF_MIN(a->length, b->length);

    if (a->length <= LONGEST_BINNED && b->length <= LONGEST_BINNED) {
        int16_t common = 0;

        for (size_t bin = 0; bin < BINS; bin++)
            common = (int16_t)(common + SF_MIN(a->bins[bin], b->bins[bin]));
        matches = (size_t)common;
    }
    return total ? 2.0 * (double)matches / (double)total : 1;
}

/* Beyond 2^53 the true score comes from the integers, which a double does not hold. */
static double number_ceiling(double a, double b)
{
    double size = SF_MAX(SF_MAX(fabs(a), fabs(b)), 1);

    return size < 0x1p53 ? SF_MAX(1 - fabs(a - b) / size, 0) : 1;
}

static double value_ceiling(const struct outline *a, const struct outline *b)
{
    if (a->kind != b->kind)
        return 0;
    if (a->kind == TEXT)
        return text_ceiling(a, b);
    return a->kind == NUMBER ? number_ceiling(a->number, b->number) : a->hash == b->hash;
}

void sf_columns_add(struct sf_columns *columns, struct sf_arena *arena,
                    const struct sf_json *arguments)
{
    SF_EACH_MEMBER (member, arguments) {
        struct column *column = SF_MAP_ENSURE(&columns->by_name, arena, member->key, struct column);
        struct sf_digest digest = sf_json_fingerprint(member->value);
        const struct sf_map_entry *known =
            sf_map_put(&column->known, arena, sf_digest_key(&digest));
        struct cell cell = {(uint32_t)columns->widths.count,
                            (uint32_t)(known - column->known.items)};

        if (cell.value == column->values.count)
            SF_PUSH(arena, &column->values, outline_of(member->value));
        SF_PUSH(arena, &column->cells, cell);
    }
    SF_PUSH(arena, &columns->widths, (uint32_t)sf_json_count(arguments));
}

/* Sums are made in the order of the names, as the similarity's are, so rounding keeps them above.
 */
double *sf_columns_ceilings(const struct sf_columns *columns, struct sf_arena *scratch,
                            const struct sf_query *query)
{
    size_t count = columns->widths.count;
    double *totals = SF_NEW_ARRAY(scratch, double, count);
    double *by_value = SF_NEW_ARRAY(scratch, double, count);
    uint32_t *shared = SF_NEW_ARRAY(scratch, uint32_t, count);

    SF_EACH_MEMBER (member, query->arguments) {
        const struct column *column = sf_map_get(&columns->by_name, member->key);

        if (!column)
            continue;

        struct outline asked = outline_of(member->value);
        for (size_t i = 0; i < column->values.count; i++)
            by_value[i] = value_ceiling(&asked, &column->values.items[i]);
        SF_EACH (cell, &column->cells) {
            totals[cell->set] += by_value[cell->value];
            shared[cell->set]++;
        }
    }

    size_t width = sf_json_count(query->arguments);
    for (size_t set = 0; set < count; set++) {
        size_t names = width + columns->widths.items[set] - shared[set];

        totals[set] = names ? totals[set] / (double)names : 1;
    }
    return totals;
}
