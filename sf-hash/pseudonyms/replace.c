#include "replace.h"

#include "base/unicode.h"
#include "base/utf8.h"
#include "json/number.h"

enum {
    SHORTEST_IN_AN_ID = 6
};

enum place {
    IN_A_VALUE,
    IN_A_KEY,
    IN_AN_ID,
};

/* What becomes of one character. */
struct edit {
    uint32_t code; /* 0 if it has no edit */
    uint32_t length;
    bool is_kept; /* the character stays as it is spelled */
};

struct editor {
    const struct dictionary *dictionary;
    enum place place;
    struct sf_arena arena;
    struct reading reading;
    struct edit *edits; /* by the offset in the text; NULL until there is one */
};

/* The first edit of a character stands, since values may overlap. */
static void edit(struct editor *editor, size_t at, uint32_t code)
{
    const struct reading *reading = &editor->reading;
    struct character old = reading->characters.items[at];
    uint32_t lowercase = sf_unicode_lower(old.code);

    if (!editor->edits)
        editor->edits = SF_NEW_ARRAY(&editor->arena, struct edit, reading->text.len);
    bool is_kept = code == lowercase;
    if (lowercase != old.code && code >= 'a' && code <= 'z')
        code += (uint32_t)('A' - 'a');
    if (!editor->edits[old.start].code)
        editor->edits[old.start] =
            (struct edit){code, (uint32_t)reading_spelling(reading, at).len, is_kept};
}

static void edit_phones(struct editor *editor)
{
    const struct sf_map *phones = &editor->dictionary->phones;

    for (size_t at = 0; phones->count && at < editor->reading.words.count; at++) {
        struct phone_ending ending;

        if (!phone_ending_at(&editor->reading, at, &ending))
            continue;

        const char *stand_in = sf_map_get(phones, (struct sf_str){ending.digits, PHONE_DIGITS});
        for (size_t i = 0; stand_in && i < PHONE_DIGITS; i++)
            edit(editor, ending.places[i], (uint32_t)stand_in[i]);
    }
}

static bool reaches(const struct editor *editor, const struct entry *entry,
                    const struct word *first, const struct word *last)
{
    uint32_t initial = reading_code(&editor->reading, first->first);

    if (!entry->reach ||
        (editor->place == IN_AN_ID && last->end - first->first < SHORTEST_IN_AN_ID))
        return false;
    if (sf_unicode_lower(initial) != initial)
        return true;
    return entry->reach >= (editor->place == IN_A_KEY ? EVERYWHERE : EXCEPT_IN_LOWERCASE_KEYS);
}

/* Edit the longest value that starts with the word numbered `first`. */
static void edit_value_at(struct editor *editor, const struct entry *entry, size_t first)
{
    const struct word *words = editor->reading.words.items + first;
    const struct sf_str *stand_ins = NULL;
    size_t count = 0;

    for (size_t i = 0; first + i < editor->reading.words.count &&
                       (entry = sf_map_get(&entry->next, words[i].lowercase));
         i++) {
        if (reaches(editor, entry, words, &words[i])) {
            stand_ins = entry->stand_ins;
            count = i + 1;
        }
    }
    for (size_t i = 0; i < count; i++)
        for (size_t at = words[i].first, offset = 0; at < words[i].end; at++)
            edit(editor, at, sf_utf8_next(stand_ins[i], &offset));
}

static void edit_all(struct editor *editor, struct sf_str text, enum escapes escapes)
{
    editor->reading = reading_of(&editor->arena, text, escapes);
    for (size_t at = 0; at < editor->reading.words.count; at++)
        edit_value_at(editor, &editor->dictionary->kept, at);
    edit_phones(editor);
    for (size_t at = 0; at < editor->reading.words.count; at++)
        edit_value_at(editor, &editor->dictionary->values, at);
}

/* Write `code` as the agent would have, had it met it in place of the character spelled `old`. */
static void put_like(struct sf_buf *out, uint32_t code, struct sf_str old)
{
    char bytes[4];
    size_t len = sf_utf8_encode(code, bytes);

    if (len > 1 && sf_str_starts(old, "\\")) {
        while (sf_str_skip(&old, "\\"))
            sf_buf_putc(out, '\\');
        sf_buf_printf(out, "u%04x", code);
    } else if (len > 1 && sf_str_starts(old, "%")) {
        for (size_t i = 0; i < len; i++)
            sf_buf_printf(out, "%%%02X", (unsigned char)bytes[i]);
    } else {
        sf_buf_add(out, (struct sf_str){bytes, len});
    }
}

static struct sf_str apply(const struct edit *edits, struct sf_arena *arena, struct sf_str text)
{
    struct sf_buf out = {0};

    for (size_t at = 0; at < text.len;) {
        struct edit next = edits[at];

        if (next.is_kept)
            sf_buf_add(&out, sf_str_slice(text, at, at + next.length));
        else if (next.code)
            put_like(&out, next.code, sf_str_slice(text, at, at + next.length));
        else
            sf_buf_putc(&out, text.ptr[at]);
        at += next.code ? next.length : 1;
    }
    return sf_buf_finish(&out, arena);
}

static struct sf_str replace_text(const struct dictionary *dictionary, struct sf_arena *arena,
                                  struct sf_str text, enum place place)
{
    struct editor editor = {.dictionary = dictionary, .place = place};

    edit_all(&editor, text, ESCAPES_UNDONE);
    /* In C:\Users\tom, no tab precedes "om". */
    if (may_hold_escapes(text))
        edit_all(&editor, text, ESCAPES_IGNORED);
    if (editor.edits)
        text = apply(editor.edits, arena, text);
    sf_arena_release(&editor.arena);
    return text;
}

static const struct sf_json *replace_string(const struct dictionary *dictionary,
                                            struct sf_arena *arena, const struct sf_json *string,
                                            enum place place)
{
    struct sf_str text = sf_json_text(string);
    struct sf_str changed = replace_text(dictionary, arena, text, place);

    return changed.ptr == text.ptr ? string : sf_json_string(arena, changed);
}

/* jq picks 59.90 as 59.9, so both spellings are tried. */
static const struct sf_json *replace_number(const struct dictionary *dictionary,
                                            struct sf_arena *arena, const struct sf_json *number)
{
    struct sf_number_text room;
    const struct sf_str spellings[] = {number->number, sf_number_canonical(number, true, &room)};

    for (size_t i = 0; i < SF_COUNT(spellings); i++) {
        struct sf_str changed = replace_text(dictionary, arena, spellings[i], IN_A_VALUE);

        if (changed.ptr != spellings[i].ptr)
            return sf_json_or(sf_json_parse(arena, changed, NULL), sf_json_string(arena, changed));
    }
    return number;
}

static const struct sf_json *replace_in_array(const struct dictionary *dictionary,
                                              struct sf_arena *arena, const struct sf_json *array)
{
    struct sf_json *copy = sf_json_edit(arena, array);
    bool has_changed = false;

    SF_EACH (item, &copy->array) {
        const struct sf_json *old = *item;

        *item = replace_within(dictionary, arena, old);
        has_changed |= *item != old;
    }
    return has_changed ? copy : array;
}

static const struct sf_json *replace_in_object(const struct dictionary *dictionary,
                                               struct sf_arena *arena, const struct sf_json *object)
{
    struct sf_json *copy = sf_json_edit(arena, object);
    struct sf_map keys = {0};
    bool has_changed = false;

    SF_EACH (member, &copy->object) {
        struct sf_json_member old = *member;

        member->key = replace_text(dictionary, arena, old.key, IN_A_KEY);
        /* A stand-in may equal another key by chance, and neither member must be lost. */
        while (!sf_map_add(&keys, arena, member->key))
            member->key = sf_str_of(sf_arena_printf(arena, "%.*s_", SF_FMT(member->key)));
        member->value = replace_within(dictionary, arena, old.value);
        has_changed |= member->value != old.value || member->key.ptr != old.key.ptr;
    }
    return has_changed ? copy : object;
}

const struct sf_json *replace_within(const struct dictionary *dictionary, struct sf_arena *arena,
                                     const struct sf_json *value)
{
    if (sf_json_is(value, SF_JSON_STRING))
        return replace_string(dictionary, arena, value, IN_A_VALUE);
    if (sf_json_is_number(value))
        return replace_number(dictionary, arena, value);
    if (sf_json_is(value, SF_JSON_ARRAY))
        return replace_in_array(dictionary, arena, value);
    return sf_json_is(value, SF_JSON_OBJECT) ? replace_in_object(dictionary, arena, value) : value;
}

const struct sf_json *replace_in_id(const struct dictionary *dictionary, struct sf_arena *arena,
                                    const struct sf_json *id)
{
    return replace_string(dictionary, arena, id, IN_AN_ID);
}

const struct sf_json *replace_in_path(const struct dictionary *dictionary, struct sf_arena *arena,
                                      const struct sf_json *path)
{
    return replace_string(dictionary, arena, path, IN_A_KEY);
}
