#include "match/history.h"

#include "system/system.h"
#include "trace/shape.h"

static void add_sightings(struct sf_case *seen, const struct sf_json *example,
                          struct sf_arena *arena)
{
    const struct sf_json *places = sf_json_get(example, "places");
    struct sf_sighting sighting = {
        .example = example,
        .outcome = sf_json_hash(sf_json_get(example, "response")) +
                   3 * sf_json_hash(sf_json_get(example, "error")),
    };

    /* An example without places was seen only with nothing before it. */
    for (size_t i = 0; i < SF_MAX(sf_json_count(places), 1); i++) {
        sighting.after = sf_json_get(sf_json_at(places, i), "after");
        sighting.repeat = sf_count_or(sf_json_get(sf_json_at(places, i), "repeat"), 0);
        SF_PUSH(arena, &seen->sightings, sighting);
    }
}

struct sf_history *sf_history_of(struct sf_arena *arena, const struct sf_json *tool)
{
    struct sf_history *history = SF_NEW(arena, struct sf_history);
    const struct sf_json *examples = sf_json_dig(tool, "behavior.example_calls");

    history->arena = arena;
    history->columns = SF_NEW(arena, struct sf_columns);
    SF_EACH_ITEM (example, examples) {
        const struct sf_json *arguments = sf_arguments_of(arena, sf_json_get(example, "arguments"));
        struct sf_digest digest = sf_json_digest(arguments, SF_JSON_BY_VALUE);
        struct sf_case *seen =
            SF_MAP_ENSURE(&history->cases, arena, sf_digest_key(&digest), struct sf_case);

        if (!seen->arguments)
            seen->arguments = sf_json_sorted(arena, arguments);
        add_sightings(seen, example, arena);
    }
    return history;
}

const struct sf_case *sf_history_exact(const struct sf_history *history,
                                       const struct sf_json *arguments)
{
    struct sf_digest digest = sf_json_digest(arguments, SF_JSON_BY_VALUE);

    return sf_map_get(&history->cases, sf_digest_key(&digest));
}

static const struct sf_case *case_at(const struct sf_history *history, size_t number)
{
    return history->cases.items[number].value;
}

struct rank {
    size_t number;
    double similarity;
};

static bool outranks(size_t number, double similarity, struct rank best)
{
    return similarity > best.similarity || (similarity == best.similarity && number < best.number);
}

/* Each test is dearer than the one before. The likeliest case goes first, to set the bar high. */
static struct rank search(const struct sf_history *history, struct sf_query *query,
                          struct sf_arena *scratch)
{
    const double *ceilings = sf_columns_ceilings(history->columns, scratch, query);
    size_t likeliest = 0;

    for (size_t i = 1; i < history->cases.count; i++)
        if (ceilings[i] > ceilings[likeliest])
            likeliest = i;

    struct rank best = {likeliest,
                        sf_query_similarity(query, case_at(history, likeliest)->arguments)};
    for (size_t i = 0; i < history->cases.count; i++) {
        if (i == likeliest || !outranks(i, ceilings[i], best) ||
            !outranks(i, sf_query_ceiling(query, case_at(history, i)->arguments), best))
            continue;

        double similarity = sf_query_similarity(query, case_at(history, i)->arguments);
        if (outranks(i, similarity, best))
            best = (struct rank){i, similarity};
    }
    return best;
}

struct sf_nearest sf_history_nearest(const struct sf_history *history, struct sf_arena *scratch,
                                     const struct sf_json *arguments)
{
    const struct sf_case *exact = sf_history_exact(history, arguments);

    if (exact || !history->cases.count)
        return (struct sf_nearest){.found = exact, .similarity = 1};
    for (size_t i = history->columns->widths.count; i < history->cases.count; i++)
        sf_columns_add(history->columns, history->arena, case_at(history, i)->arguments);

    struct sf_query query = sf_query_of(scratch, arguments);
    struct rank best = search(history, &query, scratch);
    return (struct sf_nearest){case_at(history, best.number), best.similarity, query.is_cut_short};
}
