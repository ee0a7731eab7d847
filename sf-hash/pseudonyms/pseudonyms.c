#include "pseudonyms.h"

#include "replace.h"

int pseudonyms_init(struct pseudonyms *pseudonyms, const sf_word_list *sources,
                    const char *key_path, const sf_word_list *kept, struct sf_err *err)
{
    pseudonyms->kept = kept;
    SF_EACH (source, sources)
        if (pickers_add(&pseudonyms->pickers, *source, err) < 0)
            return -1;
    return key_load(&pseudonyms->key, key_path, err);
}

void held_run_init(struct held_run *held, struct pseudonyms *pseudonyms)
{
    *held = (struct held_run){
        .pseudonyms = pseudonyms,
        .dictionary = {.key = &pseudonyms->key},
    };
    SF_EACH (text, pseudonyms->kept)
        dictionary_keep(&held->dictionary, sf_str_of(*text));
}

/* Counts, costs and fixed words are the format's own, and hold nothing personal. */
static bool is_content(const struct sf_field *field)
{
    return field->kind == SF_FIELD_ANY || field->kind == SF_FIELD_NAME;
}

/* The values in which addresses, numbers and patterns are sought. */
static const struct sf_json *content_of(const struct sf_event *event, struct sf_arena *arena)
{
    struct sf_json *content = sf_json_array(arena);

    /* A state's key names its value as an object's key would. */
    for (int side = 0; event->key && side < 2; side++) {
        struct sf_json *state = sf_json_object(arena);

        sf_json_add(arena, state, sf_json_text(event->key), side ? event->output : event->input);
        sf_json_push(arena, content, state);
    }
    for (const struct sf_field *field = sf_event_own_fields(event->type); field->name.ptr; field++)
        if (is_content(field))
            sf_json_push(arena, content, *sf_field_slot(field, event));
    return content;
}

int held_run_add(struct held_run *held, const struct sf_event *event, struct sf_arena *scratch,
                 struct sf_err *err)
{
    struct sf_arena *arena = &held->dictionary.arena;

    SF_PUSH(arena, &held->events, sf_event_copy(event, arena));
    return pickers_apply(&held->pseudonyms->pickers, sf_event_to_json(event, scratch),
                         content_of(event, scratch), &held->dictionary, scratch, err);
}

/* An id of the form that sf_derive_id gives may be a digest of the data, and so confirm a guess. */
static const struct sf_json *disguise_id(const struct held_run *held, struct sf_arena *arena,
                                         const struct sf_json *id)
{
    struct sf_str text = sf_json_text(id);
    struct sf_str digits = text;

    if (!(sf_str_skip(&digits, "run_") || sf_str_skip(&digits, "evt_")) ||
        digits.len != SF_DIGEST_LEN / 2)
        return replace_in_id(&held->dictionary, arena, id);

    const uint32_t *drawn = key_draw(held->dictionary.key, arena, text, 0, 4);
    return sf_json_cstring(arena, sf_arena_printf(arena, "%.4s%08x%08x%08x%08x", text.ptr, drawn[0],
                                                  drawn[1], drawn[2], drawn[3]));
}

static const struct sf_json *disguise_entries(const struct held_run *held, struct sf_arena *arena,
                                              const struct sf_json *entries)
{
    struct sf_json *disguised = sf_json_array(arena);

    SF_EACH_ITEM (entry, entries) {
        struct sf_json *copy = sf_json_edit(arena, entry);

        sf_json_set(arena, copy, "event_id",
                    disguise_id(held, arena, sf_json_get(entry, "event_id")));
        sf_json_set(arena, copy, "path",
                    replace_in_path(&held->dictionary, arena, sf_json_get(entry, "path")));
        sf_json_push(arena, disguised, copy);
    }
    return disguised;
}

int held_run_disguise(struct held_run *held, struct sf_run *run, struct sf_err *err)
{
    struct sf_arena *arena = &run->arena;
    struct sf_manifest *manifest = &run->manifest;
    const struct sf_json **texts[] = {&manifest->agent_name, &manifest->failure.type,
                                      &manifest->failure.message};
    struct sf_json *content = sf_json_array(arena);

    sf_json_push(arena, content, manifest->run_id);
    for (size_t i = 0; i < SF_COUNT(texts); i++)
        sf_json_push(arena, content, *texts[i]);
    if (pickers_apply(&held->pseudonyms->pickers, NULL, content, &held->dictionary, arena, err) < 0)
        return -1;
    for (size_t i = 0; i < SF_COUNT(texts); i++)
        *texts[i] = replace_within(&held->dictionary, arena, *texts[i]);
    manifest->run_id = disguise_id(held, arena, manifest->run_id);
    run->redaction_entries = disguise_entries(held, arena, run->redaction_entries);
    return 0;
}

void held_run_disguise_event(const struct held_run *held, struct sf_event *event,
                             struct sf_arena *scratch)
{
    struct sf_event old = *event;
    struct sf_json *paths = sf_json_array(scratch);

    for (const struct sf_field *field = sf_event_own_fields(event->type); field->name.ptr;
         field++) {
        const struct sf_json **slot = sf_field_slot(field, event);

        if (is_content(field))
            *slot = replace_within(&held->dictionary, scratch, *slot);
    }
    if (event->input != old.input)
        event->input_hash = NULL;
    if (event->output != old.output)
        event->output_hash = NULL;
    event->id = disguise_id(held, scratch, event->id);
    event->run_id = disguise_id(held, scratch, event->run_id);
    event->parent_id = disguise_id(held, scratch, event->parent_id);
    SF_EACH_ITEM (path, old.redactions)
        sf_json_push(scratch, paths, replace_in_path(&held->dictionary, scratch, path));
    event->redactions = paths;
}

void held_run_release(struct held_run *held)
{
    sf_arena_release(&held->dictionary.arena);
}
