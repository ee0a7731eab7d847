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

struct sf_nearest sf_history_nearest(const struct sf_history *history, struct sf_arena *scratch,
                                     const struct sf_json *arguments)
{
    struct sf_nearest best = {.found = sf_history_exact(history, arguments), .similarity = 1};

    if (best.found)
        return best;

    struct sf_query query = sf_query_of(scratch, arguments);
    SF_EACH (entry, &history->cases) {
        const struct sf_case *seen = entry->value;

        if (best.found && sf_query_ceiling(&query, seen->arguments) <= best.similarity)
            continue;

        double similarity = sf_query_similarity(&query, seen->arguments);
        if (!best.found || similarity > best.similarity)
            best = (struct sf_nearest){.found = seen, .similarity = similarity};
    }
    best.is_cut_short = query.is_cut_short;
    return best;
}
