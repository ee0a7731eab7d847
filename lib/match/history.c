#include "match/history.h"

#include "system/system.h"

struct sf_history *sf_history_of(struct sf_arena *arena, const struct sf_json *tool)
{
    struct sf_history *history = SF_NEW(arena, struct sf_history);
    const struct sf_json *records = sf_json_dig(tool, "behavior.example_calls");

    SF_EACH_ITEM (record, records) {
        const struct sf_json *arguments = sf_arguments_of(arena, sf_json_get(record, "arguments"));

        SF_PUSH(
            arena, &history->examples,
            (struct sf_example){.record = record, .arguments = sf_json_sorted(arena, arguments)});
    }
    SF_EACH (example, &history->examples) {
        struct sf_digest digest = sf_json_digest(example->arguments, SF_JSON_BY_VALUE);
        struct sf_map_entry *entry = sf_map_put(&history->exact, arena, sf_digest_key(&digest));

        if (!entry->value)
            entry->value = example;
    }
    return history;
}

struct sf_nearest sf_history_nearest(const struct sf_history *history, struct sf_arena *scratch,
                                     const struct sf_json *arguments)
{
    struct sf_digest digest = sf_json_digest(arguments, SF_JSON_BY_VALUE);
    struct sf_nearest best = {.example = sf_map_get(&history->exact, sf_digest_key(&digest)),
                              .similarity = 1};

    if (best.example)
        return best;

    struct sf_query query = sf_query_of(scratch, arguments);
    SF_EACH (entry, &history->exact) {
        const struct sf_example *example = entry->value;

        if (best.example && sf_query_ceiling(&query, example->arguments) <= best.similarity)
            continue;

        double similarity = sf_query_similarity(&query, example->arguments);
        if (!best.example || similarity > best.similarity)
            best = (struct sf_nearest){.example = example, .similarity = similarity};
    }
    best.is_cut_short = query.is_cut_short;
    return best;
}
