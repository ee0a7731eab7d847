#include "page/run.h"

#include "base/timestamp.h"
#include "page/chat.h"

static const char script[] = {
#include "lib/page/templates/run.js.inc"
};

struct sf_page sf_run_page(struct sf_buf *out)
{
    return (struct sf_page){.out = out, .script = script};
}

/* Without what the entry itself says, and without the fields that are not set, payloads aside. */
static const struct sf_json *fields_of(const struct sf_json *entry, struct sf_arena *arena)
{
    static const char *const repeated[] = {"duration_ms", "name", "model", "provider", "key", NULL};
    static const char *const payloads[] = {"input", "output", "after", NULL};
    const struct sf_json *details = sf_json_get(entry, "details");
    struct sf_json *kept = sf_json_object(arena);

    SF_EACH_MEMBER (field, details)
        if (sf_json_is_set(field->value) ? sf_str_index(field->key, repeated) < 0
                                         : sf_str_index(field->key, payloads) >= 0)
            sf_json_add(arena, kept, field->key, field->value);
    return sf_page_fields(arena, kept);
}

static const struct sf_json *view_event(const struct sf_json *entry, struct sf_arena *arena)
{
    struct sf_str type = sf_json_get_text(entry, "type");
    struct sf_json *view = sf_json_edit(arena, entry);
    int64_t micros = 0;

    /* Browsers differ in the spellings of a time that they read. */
    sf_time_parse(sf_json_get_text(entry, "timestamp"), &micros);
    sf_json_set(arena, view, "time_ms", sf_json_float(arena, (double)micros / 1000));
    sf_json_remove(view, "details");
    sf_json_set(arena, view, "fields", fields_of(entry, arena));
    if (sf_str_is(type, "llm_request"))
        sf_json_set(arena, view, "chat",
                    sf_chat_of_request(arena, sf_json_dig(entry, "details.input")));
    if (sf_str_is(type, "llm_response"))
        sf_json_set(arena, view, "chat",
                    sf_chat_of_response(arena, sf_json_dig(entry, "details.output")));
    return view;
}

void sf_run_page_add(struct sf_page *page, const struct sf_json *report, struct sf_arena *arena)
{
    const struct sf_json *timeline = sf_json_get(report, "timeline");
    struct sf_json *view = sf_json_edit(arena, report);
    struct sf_json *events = sf_json_array(arena);

    SF_EACH_ITEM (entry, timeline)
        sf_json_push(arena, events, view_event(entry, arena));
    sf_json_set(arena, view, "timeline", events);
    sf_page_add(page, view);
}
