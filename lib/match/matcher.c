#include "match/matcher.h"

static const struct sf_history *history_of(struct sf_matcher *matcher, struct sf_str tool)
{
    struct sf_map_entry *entry = sf_map_put(&matcher->histories, &matcher->arena, tool);

    if (!entry->value)
        entry->value = sf_history_of(&matcher->arena,
                                     sf_json_find(sf_json_get(matcher->system, "tools"), tool));
    return entry->value;
}

static const char *explain(const struct sf_matcher *matcher, struct sf_nearest nearest,
                           struct sf_arena *arena)
{
    if (!nearest.example)
        return "the system has no recorded call of this tool";
    return sf_arena_printf(arena, "closest candidate scored %.2f (threshold %.2f)%s",
                           nearest.similarity, matcher->threshold,
                           nearest.is_cut_short ? "; the texts were too long to compare in full"
                                                : "");
}

const struct sf_json *sf_matcher_answer(struct sf_matcher *matcher, struct sf_arena *scratch,
                                        struct sf_str tool, const struct sf_json *arguments)
{
    struct sf_nearest nearest = sf_history_nearest(history_of(matcher, tool), scratch, arguments);
    const struct sf_json *record = nearest.example ? nearest.example->record : NULL;
    const struct sf_json *similarity = record ? sf_json_float(scratch, nearest.similarity) : NULL;
    bool is_hit = record && nearest.similarity >= matcher->threshold;
    struct sf_json *result = sf_json_object(scratch);

    sf_json_set_text(scratch, result, "tool_name", tool);
    sf_json_set(scratch, result, "arguments", arguments);
    sf_json_set_cstring(scratch, result, "source", is_hit ? "replay" : "unavailable");
    sf_json_set(scratch, result, "threshold", sf_json_float(scratch, matcher->threshold));
    sf_json_set(scratch, result, "response", is_hit ? sf_json_get(record, "response") : NULL);
    if (is_hit && sf_json_get(record, "error"))
        sf_json_set(scratch, result, "error", sf_json_get(record, "error"));
    sf_json_set(scratch, result, "similarity", is_hit ? similarity : NULL);
    sf_json_set(scratch, result, "closest_candidate", is_hit ? NULL : record);
    sf_json_set(scratch, result, "closest_similarity", is_hit ? NULL : similarity);
    sf_json_set_cstring(scratch, result, "reason", explain(matcher, nearest, scratch));
    return result;
}
