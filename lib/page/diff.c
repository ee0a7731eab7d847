#include "page/diff.h"

#include "page/marks.h"
#include "page/page.h"

static const char script[] = {
#include "lib/page/templates/diff.js.inc"
};

/* Two strings are shown as text. Anything else is shown as JSON, so that "1" differs from 1. */
static struct sf_str side_text(const struct sf_json *value, bool is_text, struct sf_arena *arena)
{
    return is_text ? sf_json_text(value) : sf_json_format(arena, value, SF_JSON_COMPACT);
}

static const struct sf_json *view_change(const struct sf_json *change, struct sf_arena *arena)
{
    struct sf_str kind = sf_json_get_text(change, "kind");
    const struct sf_json *before = sf_json_get(change, "expected");
    const struct sf_json *after = sf_json_get(change, "actual");
    bool is_text = sf_json_is(before, SF_JSON_STRING) && sf_json_is(after, SF_JSON_STRING);
    struct sf_marks marks = sf_mark_words(
        arena, sf_str_is(kind, "added") ? SF_NO_STR : side_text(before, is_text, arena),
        sf_str_is(kind, "removed") ? SF_NO_STR : side_text(after, is_text, arena));
    struct sf_json *view = sf_json_object(arena);

    sf_json_set(arena, view, "path", sf_json_get(change, "path"));
    sf_json_set_text(arena, view, "kind", kind);
    sf_json_set(arena, view, "baseline", marks.before);
    sf_json_set(arena, view, "candidate", marks.after);
    return view;
}

static const struct sf_json *view_step(const struct sf_json *step, struct sf_arena *arena)
{
    struct sf_json *view = sf_json_object(arena);
    struct sf_json *changes = sf_json_array(arena);

    SF_EACH_ITEM (change, sf_json_get(step, "changes"))
        sf_json_push(arena, changes, view_change(change, arena));
    sf_json_set(arena, view, "kind", sf_json_get(step, "kind"));
    sf_json_set(arena, view, "type", SF_JSON_FIRST(step, "step_type", "subject"));
    sf_json_set(arena, view, "label", SF_JSON_FIRST(step, "label", "name"));
    sf_json_set(arena, view, "changes", changes);
    sf_json_set(arena, view, "baseline", sf_page_fields(arena, sf_json_get(step, "baseline")));
    sf_json_set(arena, view, "candidate", sf_page_fields(arena, sf_json_get(step, "candidate")));
    return view;
}

void sf_diff_page_write(struct sf_buf *out, const struct sf_json *report, struct sf_arena *arena)
{
    const struct sf_json *steps = SF_JSON_FIRST(report, "steps", "drift");
    struct sf_page page = {.out = out, .script = script};
    struct sf_json *view = sf_json_edit(arena, report);
    struct sf_json *views = sf_json_array(arena);

    SF_EACH_ITEM (step, steps)
        sf_json_push(arena, views, view_step(step, arena));
    sf_json_set(arena, view, "of_systems", sf_json_bool(sf_json_get(report, "drift") != NULL));
    sf_json_set(arena, view, "steps", views);
    sf_json_remove(view, "drift");
    sf_page_add(&page, view);
    sf_page_finish(&page);
}
