#include "dictionary.h"

#include <limits.h>

#include "base/unicode.h"
#include "base/utf8.h"

enum {
    FIRST_IDEOGRAPH = 0x4E00,
    IDEOGRAPHS = 20902,
    MOST_WORDS_IN_A_NAME = 4,
    SHORTEST_NAME = 3,
    DATE_WORDS = 3,
};

static bool is_hex(struct sf_str word)
{
    for (size_t i = 0; i < word.len; i++)
        if (sf_hex_value(word.ptr[i]) < 0)
            return false;
    return true;
}

/* An accented letter becomes a plain one, which is spelled alike in JSON, a repr and a URL. */
static uint32_t character_like(uint32_t code, bool is_first, bool stays_hex, uint32_t drawn)
{
    if (is_unspaced_letter(code))
        return FIRST_IDEOGRAPH + drawn % IDEOGRAPHS;
    if (code < '0' || code > '9')
        return 'a' + drawn % (stays_hex ? 6 : 26);
    if (!is_first)
        return '0' + drawn % 10;
    return code == '0' ? '0' : '1' + drawn % 9; /* so that a JSON number stays one */
}

static struct sf_str draw_word(struct dictionary *dictionary, struct sf_str word, bool stays_hex,
                               unsigned char attempt)
{
    const uint32_t *drawn = key_draw(dictionary->key, &dictionary->arena, word, attempt, word.len);
    struct sf_buf stand_in = {0};

    for (size_t at = 0; at < word.len; drawn++) {
        bool is_first = at == 0;

        sf_utf8_put(&stand_in,
                    character_like(sf_utf8_next(word, &at), is_first, stays_hex, *drawn));
    }
    return sf_buf_finish(&stand_in, &dictionary->arena);
}

/* No two words share one. Only a single character can run out of them, and it then stays. */
static struct sf_str stand_in_for(struct dictionary *dictionary, struct sf_str word, bool stays_hex)
{
    struct sf_arena *arena = &dictionary->arena;
    struct sf_str *known = SF_MAP_ENSURE(&dictionary->stand_ins, arena, word, struct sf_str);

    for (int attempt = 0; !known->ptr && attempt <= UCHAR_MAX; attempt++) {
        struct sf_str drawn = draw_word(dictionary, word, stays_hex, (unsigned char)attempt);
        bool may_repeat = attempt == UCHAR_MAX && sf_utf8_length(word) > 1;

        if (!sf_str_equal(drawn, word) &&
            (sf_map_add(&dictionary->taken, arena, drawn) || may_repeat))
            *known = drawn;
    }
    if (!known->ptr)
        *known = sf_arena_copy(arena, word);
    return *known;
}

/* The words of one value. */
struct value {
    const struct word *words;
    size_t count;
};

static bool is_hex_id(struct value value)
{
    size_t length = 0;

    for (size_t i = 0; i < value.count; i++) {
        if (!is_hex(value.words[i].lowercase))
            return false;
        length += value.words[i].lowercase.len;
    }
    return length >= 12;
}

/* With a time or without. */
static bool is_date(struct value value)
{
    static const size_t lengths[DATE_WORDS] = {4, 2, 2};

    if (value.count != DATE_WORDS &&
        (value.count < DATE_WORDS + 2 || value.words[DATE_WORDS].lowercase.len != 2))
        return false;
    for (size_t i = 0; i < value.count; i++)
        if (!word_is_number(&value.words[i]) ||
            (i < DATE_WORDS && value.words[i].lowercase.len != lengths[i]))
            return false;
    return sf_is_one_of(value.words[0].lowercase.ptr[0], "12") &&
           sf_is_one_of(value.words[1].lowercase.ptr[0], "01");
}

/* An agent may parse a date, so its stand-in is a day too. */
static void draw_date(struct dictionary *dictionary, struct value date, struct sf_str *stand_ins)
{
    struct sf_arena *arena = &dictionary->arena;
    const char *text = sf_arena_printf(arena, "%.4s-%.2s-%.2s", date.words[0].lowercase.ptr,
                                       date.words[1].lowercase.ptr, date.words[2].lowercase.ptr);
    const char *day = text;

    for (int attempt = 0; attempt <= UCHAR_MAX; attempt++) {
        const uint32_t *drawn =
            key_draw(dictionary->key, arena, sf_str_of(text), (unsigned char)attempt, 3);

        day = sf_arena_printf(arena, "%u-%02u-%02u", 1950 + drawn[0] % 50, 1 + drawn[1] % 12,
                              1 + drawn[2] % 28);
        if (strcmp(day, text) != 0 && sf_map_add(&dictionary->taken, arena, sf_str_of(day)))
            break;
    }

    struct sf_str rest = sf_str_of(day);
    for (size_t i = 0; i < date.count; i++)
        stand_ins[i] = sf_str_cut(&rest, '-');
}

static const struct sf_str *draw_stand_ins(struct dictionary *dictionary, struct value value,
                                           bool is_email)
{
    struct sf_str *stand_ins = SF_NEW_ARRAY(&dictionary->arena, struct sf_str, value.count);
    bool stays_hex = is_hex_id(value);

    if (is_date(value)) {
        draw_date(dictionary, value, stand_ins);
        return stand_ins;
    }
    for (size_t i = 0; i < value.count; i++) {
        struct sf_str word = value.words[i].lowercase;
        bool stays = sf_str_is(word, "redacted") || (is_email && i + 1 == value.count);

        stand_ins[i] = stays ? sf_arena_copy(&dictionary->arena, word)
                             : stand_in_for(dictionary, word, stays_hex);
    }
    return stand_ins;
}

static bool is_kept(const struct dictionary *dictionary, struct value value)
{
    const struct entry *entry = &dictionary->kept;

    for (size_t i = 0; entry && i < value.count; i++)
        entry = sf_map_get(&entry->next, value.words[i].lowercase);
    return entry && entry->reach != NOWHERE;
}

static void add_value(struct dictionary *dictionary, struct value value, enum reach reach,
                      bool is_email)
{
    struct entry *entry = &dictionary->values;

    for (size_t i = 0; i < value.count; i++)
        entry =
            SF_MAP_ENSURE(&entry->next, &dictionary->arena, value.words[i].lowercase, struct entry);
    entry->reach = SF_MAX(entry->reach, reach);
    if (!entry->stand_ins)
        entry->stand_ins = draw_stand_ins(dictionary, value, is_email);
}

static bool is_capitalized(const struct reading *reading, const struct word *word)
{
    uint32_t initial = reading_code(reading, word->first);

    return word_is_alphabetic(word) && sf_unicode_lower(initial) != initial;
}

/* Whoever is called Jane Doe in a record is greeted as Jane. */
static void add_parts_of_name(struct dictionary *dictionary, const struct reading *reading,
                              struct value name)
{
    for (size_t i = 0; i < name.count; i++)
        if (name.count > MOST_WORDS_IN_A_NAME || !word_is_alphabetic(&name.words[i]))
            return;
    if (!is_capitalized(reading, &name.words[name.count - 1]))
        return;
    for (size_t i = 0; i < name.count; i++) {
        struct value part = {&name.words[i], 1};

        if (is_capitalized(reading, part.words) &&
            part.words->end - part.words->first >= SHORTEST_NAME && !is_kept(dictionary, part))
            add_value(dictionary, part, WHERE_CAPITALIZED, false);
    }
}

static struct value value_of(const struct reading *reading, struct phrase phrase)
{
    return (struct value){&reading->words.items[phrase.first], phrase.end - phrase.first};
}

void dictionary_keep(struct dictionary *dictionary, struct sf_str text)
{
    struct sf_arena *arena = &dictionary->arena;
    struct reading reading = reading_of(arena, text, ESCAPES_UNDONE);
    struct sf_str *words = SF_NEW_ARRAY(arena, struct sf_str, reading.words.count);
    struct entry *entry = &dictionary->kept;

    for (size_t i = 0; i < reading.words.count; i++) {
        words[i] = reading.words.items[i].lowercase;
        entry = SF_MAP_ENSURE(&entry->next, arena, words[i], struct entry);
    }
    entry->reach = EVERYWHERE;
    entry->stand_ins = words;
}

bool dictionary_add(struct dictionary *dictionary, const struct reading *reading,
                    struct phrase phrase)
{
    if (phrase.end == phrase.first || is_kept(dictionary, value_of(reading, phrase)))
        return false;

    struct value value = value_of(reading, phrase);
    if (is_date(value))
        value.count = DATE_WORDS; /* the time of day stays, and so stays valid */

    struct phrase email = find_email(reading, phrase.first);
    bool is_email = email.first == phrase.first && email.end == phrase.end;
    bool is_one_name = value.count == 1 && is_capitalized(reading, value.words);

    add_value(dictionary, value, is_one_name ? EXCEPT_IN_LOWERCASE_KEYS : EVERYWHERE, is_email);
    if (!is_email)
        add_parts_of_name(dictionary, reading, value);
    return true;
}

bool dictionary_add_phone(struct dictionary *dictionary, const struct reading *reading,
                          struct phrase number)
{
    struct phone_ending ending;

    if (is_kept(dictionary, value_of(reading, number)) ||
        !phone_ending_at(reading, number.end - 1, &ending))
        return false;

    struct sf_str digits = {ending.digits, PHONE_DIGITS};
    const char *stand_in = stand_in_for(dictionary, digits, false).ptr;
    sf_map_put(&dictionary->phones, &dictionary->arena, digits)->value = (void *)stand_in;
    return true;
}
