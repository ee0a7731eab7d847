#include "trace/tally.h"

#include "base/timestamp.h"

void sf_tally_add(struct sf_tally *tally, const struct sf_event *event)
{
    if (event->type == SF_ERROR) {
        sf_arena_reset(&tally->arena);
        tally->error_type = sf_json_copy(&tally->arena, event->error_type);
        tally->error_message = sf_json_copy(&tally->arena, event->message);
        tally->error_step = sf_json_copy(&tally->arena, event->step);
    } else if (event->type == SF_RUN_END) {
        tally->has_ended = true;
        tally->end_status = sf_event_run_status(event);
        tally->has_end_time =
            event->has_own_time && sf_time_parse(sf_json_text(event->timestamp), &tally->end_time);
    } else if (sf_json_is_set(event->cost_usd)) {
        tally->has_cost = true;
        tally->cost_usd += sf_json_to_double(event->cost_usd);
    }
}

static void fill_failure(struct sf_manifest *manifest, const struct sf_tally *tally,
                         const struct sf_run *run, struct sf_arena *arena)
{
    manifest->failure.type = sf_json_or(tally->error_type, sf_json_cstring(arena, "RunFailed"));
    manifest->failure.message =
        sf_json_or(tally->error_message, sf_json_cstring(arena, "the run ended as failed"));
    manifest->failure.step =
        sf_json_or(tally->error_step, sf_json_int(arena, SF_MAX(run->step, 0)));
}

struct sf_manifest sf_tally_manifest(const struct sf_tally *tally, const struct sf_run *run,
                                     struct sf_arena *arena)
{
    struct sf_manifest manifest = run->manifest;
    struct sf_totals *totals = &manifest.totals;
    int64_t start;

    if (manifest.status == SF_RUNNING && tally->has_ended)
        manifest.status = tally->end_status;
    if (manifest.status == SF_FAILED && !manifest.failure.type)
        fill_failure(&manifest, tally, run, arena);
    totals->events = sf_json_int(arena, (int64_t)run->event_count);
    totals->llm_calls = sf_json_int(arena, (int64_t)run->counts[SF_LLM_REQUEST]);
    totals->tool_calls = sf_json_int(arena, (int64_t)run->counts[SF_TOOL_CALL]);
    if (!totals->cost_usd && tally->has_cost)
        totals->cost_usd = sf_json_float(arena, tally->cost_usd);
    if (!totals->duration_ms && tally->has_end_time &&
        sf_time_parse(sf_json_text(manifest.created_at), &start) && tally->end_time >= start)
        totals->duration_ms = sf_json_int(arena, (tally->end_time - start) / 1000);
    return manifest;
}
