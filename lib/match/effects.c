#include "match/effects.h"

#include "redact/redact.h"
#include "trace/shape.h"

enum {
    MOST_COMPARED = 40
}; /* sightings of one case; each is held against each */

/* The sets of tools whose responses this one was seen to leave alone, and to change. */
struct effect {
    struct sf_map spares, changes;
};

static const struct sf_json *entry_for(const struct sf_json *after, struct sf_str tool)
{
    SF_EACH_ITEM (entry, after)
        if (sf_str_equal(sf_json_get_text(entry, "tool"), tool))
            return entry;
    return NULL;
}

static sf_str_list tools_that_differ(const struct sf_json *one, const struct sf_json *other,
                                     struct sf_arena *arena)
{
    sf_str_list tools = {0};

    SF_EACH_ITEM (entry, one)
        if (!sf_json_equal(entry, entry_for(other, sf_json_get_text(entry, "tool"))))
            SF_PUSH(arena, &tools, sf_json_get_text(entry, "tool"));
    SF_EACH_ITEM (entry, other)
        if (!entry_for(one, sf_json_get_text(entry, "tool")))
            SF_PUSH(arena, &tools, sf_json_get_text(entry, "tool"));
    return tools;
}

/* A change is put down to the tools not seen to be harmless, or to all if each was. */
static void weigh(struct sf_effects *effects, struct sf_arena *arena, struct sf_str reader,
                  const sf_str_list *tools, bool has_changed)
{
    bool has_suspect = false;

    SF_EACH (tool, tools)
        has_suspect |= !sf_map_find(
            &SF_MAP_ENSURE(&effects->tools, arena, *tool, struct effect)->spares, reader);
    SF_EACH (tool, tools) {
        struct effect *effect = sf_map_get(&effects->tools, *tool);

        if (!has_changed)
            sf_map_add(&effect->spares, arena, reader);
        else if (!has_suspect || !sf_map_find(&effect->spares, reader))
            sf_map_add(&effect->changes, arena, reader);
    }
}

static void weigh_pairs(struct sf_effects *effects, struct sf_arena *arena, struct sf_str reader,
                        const struct sf_case *seen, bool has_changed)
{
    struct sf_arena scratch = {0};

    for (size_t i = 1; i < SF_MIN(seen->sightings.count, MOST_COMPARED); i++) {
        for (size_t j = 0; j < i; j++) {
            const struct sf_sighting *one = &seen->sightings.items[i];
            const struct sf_sighting *other = &seen->sightings.items[j];

            if ((one->outcome != other->outcome) != has_changed)
                continue;

            sf_str_list tools = tools_that_differ(one->after, other->after, &scratch);
            weigh(effects, arena, reader, &tools, has_changed);
        }
    }
    sf_arena_release(&scratch);
}

void sf_effects_learn(struct sf_effects *effects, struct sf_arena *arena, struct sf_str reader,
                      const struct sf_history *history)
{
    SF_EACH (entry, &history->cases)
        weigh_pairs(effects, arena, reader, entry->value, false);
    SF_EACH (entry, &history->cases)
        weigh_pairs(effects, arena, reader, entry->value, true);
}

enum verdict {
    HARMLESS,
    UNKNOWN,
    HARMFUL
};

static enum verdict verdict_on(const struct sf_effects *effects, struct sf_str tool,
                               struct sf_str reader)
{
    const struct effect *effect = sf_map_get(&effects->tools, tool);

    if (!effect)
        return UNKNOWN;
    if (sf_map_find(&effect->spares, reader) && !sf_map_find(&effect->changes, reader))
        return HARMLESS;
    if (effect->changes.count)
        return HARMFUL;
    return effect->spares.count >= 2 ? HARMLESS : UNKNOWN;
}

bool sf_effects_separate(const struct sf_effects *effects, struct sf_str reader,
                         const struct sf_json *one, const struct sf_json *other, bool is_wary)
{
    const struct sf_json *pasts[] = {sf_json_get(one, "after"), sf_json_get(other, "after")};

    for (size_t side = 0; side < 2; side++) {
        SF_EACH_ITEM (entry, pasts[side]) {
            struct sf_str tool = sf_json_get_text(entry, "tool");
            const struct sf_json *opposite = entry_for(pasts[!side], tool);

            if (verdict_on(effects, tool, reader) >= (is_wary ? UNKNOWN : HARMFUL) &&
                !sf_json_equal(sf_json_get(entry, "calls"), sf_json_get(opposite, "calls")))
                return true;
        }
    }
    return false;
}

/* How a sighting's past fits this run's. */
struct fit {
    struct sf_str obstacle; /* the tool that rules it out; else absent */
    bool is_in_this_run;    /* that tool was called here, rather than only in the recording */
    size_t extras;          /* tools of unknown effect that only the recording had */
};

static struct fit fit_of(const struct sf_effects *effects, struct sf_str reader,
                         const struct sf_json *then, const struct sf_json *now)
{
    struct fit fit = {0};
    size_t at = 0; /* harmful tools must have come in the same order */

    SF_EACH_ITEM (entry, now) {
        struct sf_str tool = sf_json_get_text(entry, "tool");
        enum verdict verdict = verdict_on(effects, tool, reader);
        const struct sf_json *recorded = entry_for(then, tool);

        while (verdict == HARMFUL && at < sf_json_count(then) && sf_json_at(then, at) != recorded)
            at++;
        if (verdict == HARMFUL
                ? !sf_json_equal(entry, sf_json_at(then, at))
                : verdict == UNKNOWN &&
                      !sf_json_equal(sf_json_get(entry, "calls"), sf_json_get(recorded, "calls")))
            return (struct fit){.obstacle = tool, .is_in_this_run = true};
    }
    SF_EACH_ITEM (entry, then) {
        struct sf_str tool = sf_json_get_text(entry, "tool");
        enum verdict verdict = entry_for(now, tool) ? HARMLESS : verdict_on(effects, tool, reader);

        if (verdict == HARMFUL)
            return (struct fit){.obstacle = tool};
        fit.extras += verdict == UNKNOWN;
    }
    return fit;
}

/* Lower is better: the same repeat, else the latest before it, else the earliest after it. */
static uint64_t rank_of(const struct sf_sighting *sighting, struct fit fit, int64_t repeat)
{
    uint64_t distance = sighting->repeat <= repeat ? (uint64_t)(repeat - sighting->repeat)
                                                   : (uint64_t)sighting->repeat;

    return ((uint64_t)fit.extras << 40) + distance;
}

struct sf_recall sf_effects_recall(const struct sf_effects *effects, struct sf_arena *scratch,
                                   struct sf_str reader, const struct sf_case *seen,
                                   const struct sf_json *place)
{
    int64_t repeat = sf_count_or(sf_json_get(place, "repeat"), 0);
    const struct sf_sighting *best = NULL;
    uint64_t best_rank = UINT64_MAX;
    struct fit refused = {0};
    bool is_disputed = false;

    SF_EACH (sighting, &seen->sightings) {
        struct fit fit = fit_of(effects, reader, sighting->after, sf_json_get(place, "after"));
        uint64_t rank = rank_of(sighting, fit, repeat);

        if (fit.obstacle.ptr) {
            refused = fit;
        } else if (!best || rank < best_rank) {
            best = sighting;
            best_rank = rank;
            is_disputed = false;
        } else if (rank == best_rank) {
            is_disputed |= sighting->outcome != best->outcome;
        }
    }
    if (is_disputed)
        return (struct sf_recall){
            .why_not =
                "recorded runs disagree: this call got different responses at the same point"};
    if (best)
        return (struct sf_recall){.sighting = best};
    return (struct sf_recall){
        .why_not = sf_arena_printf(scratch,
                                   refused.is_in_this_run
                                       ? "stale: '%s' was called on the same id in this run, and "
                                         "no example was recorded after the same"
                                       : "stale: the example was recorded after '%s', which "
                                         "changes responses and was not called in this run",
                                   sf_show(refused.obstacle).text),
    };
}
