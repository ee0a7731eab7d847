#include "contacts.h"

enum {
    MOST_PHONE_DIGITS = 15
};

static const struct word *word_at(const struct reading *reading, size_t at)
{
    return &reading->words.items[at];
}

static size_t length_of(const struct reading *reading, size_t at)
{
    return word_at(reading, at)->end - word_at(reading, at)->first;
}

/* As in jo&ann@, but not in the query ?a=1&ann@. */
static bool joins_by_ampersand(const struct reading *reading, size_t at)
{
    return reading_joins(reading, at, "&", 1) &&
           reading_code(reading, word_at(reading, at - 1)->first - 1) != '=';
}

struct phrase find_email(const struct reading *reading, size_t from)
{
    for (size_t host = from + 1; host < reading->words.count; host++) {
        struct phrase found = {host - 1, 0};

        if (!reading_joins(reading, host, "@_-+", 3) ||
            reading_code(reading, word_at(reading, host)->first - 1) != '@')
            continue;
        while (found.first > from && (reading_joins(reading, found.first, "._+-", 2) ||
                                      reading_joins(reading, found.first, "'", 1) ||
                                      joins_by_ampersand(reading, found.first)))
            found.first--;
        for (size_t at = host + 1;
             reading_joins(reading, at, ".", 1) || reading_joins(reading, at, "-", 2); at++)
            if (reading_joins(reading, at, ".", 1) && length_of(reading, at) >= 2 &&
                word_is_alphabetic(word_at(reading, at)))
                found.end = at + 1;
        if (found.end)
            return found;
    }
    return (struct phrase){0};
}

/* Whether the word numbered `at` is a group of digits that goes on from another. */
static bool continues_digits(const struct reading *reading, size_t at)
{
    return (reading_joins(reading, at, " -./()", 2) || reading_joins(reading, at, " -", 3)) &&
           word_is_number(word_at(reading, at - 1)) && word_is_number(word_at(reading, at));
}

bool phone_ending_at(const struct reading *reading, size_t last, struct phone_ending *ending)
{
    size_t wanted = PHONE_DIGITS;

    if (!word_is_number(word_at(reading, last)))
        return false;
    for (size_t at = last;; at--) {
        const struct word *word = word_at(reading, at);

        for (size_t place = word->end; wanted && place > word->first;) {
            ending->places[--wanted] = --place;
            ending->digits[wanted] = (char)reading_code(reading, place);
        }
        if (!wanted || !continues_digits(reading, at))
            return !wanted;
    }
}

/* Groups of digits in a row, no more than a phone number could have. */
struct digit_groups {
    struct phrase phrase;
    size_t digits;
    char lengths[MOST_PHONE_DIGITS + 1]; /* of each group, as a digit: "334" */
};

static struct digit_groups groups_from(const struct reading *reading, size_t first, size_t most)
{
    struct digit_groups groups = {.phrase = {first, first}};

    for (size_t at = first; at == first || continues_digits(reading, at); at++) {
        size_t length = length_of(reading, at);
        /* A number that is not split into short groups has no short one at its end. */
        bool is_a_count = groups.digits >= PHONE_DIGITS && reading_joins(reading, at, " .(", 2) &&
                          (length == 1 ||
                           (length_of(reading, at - 1) >= 6 && reading_joins(reading, at, " ", 1)));
        bool is_an_hour = reading_joins(reading, at + 1, ":", 1);

        if (groups.digits + length > most || is_a_count || (is_an_hour && length <= 2))
            break;
        groups.lengths[at - first] = (char)('0' + SF_MIN(length, 9));
        groups.digits += length;
        groups.phrase.end++;
    }
    return groups;
}

/* The length of the word that starts a name in snake_case or camelCase; at least 1. */
static size_t first_part_length(struct sf_str name)
{
    size_t length = 1;

    while (length < name.len && sf_is_alnum(name.ptr[0]) &&
           (sf_is_lower(name.ptr[length]) ||
            (sf_is_upper(name.ptr[length]) && sf_is_upper(name.ptr[length - 1]))))
        length++;
    return length;
}

bool names_a_phone(struct sf_str name)
{
    static const char *const parts[] = {"phone", "mobile", "msisdn", "whatsapp", "telefon"};
    static const char *const names[] = {"tel", "fax", "cell", "sms"};

    for (size_t i = 0; i < SF_COUNT(parts); i++)
        for (size_t at = 0; at < name.len; at++)
            if (sf_str_starts_nocase(sf_str_from(name, at), parts[i]))
                return true;
    for (size_t length; name.len; name = sf_str_from(name, length)) {
        length = first_part_length(name);
        for (size_t i = 0; i < SF_COUNT(names); i++)
            if (sf_str_is_nocase(sf_str_slice(name, 0, length), names[i]))
                return true;
    }
    return false;
}

/* As in "phone: ", "phone_number": " "phone number is " and "call me on ". */
static bool follows_a_label(const struct reading *reading, size_t at)
{
    static const char *const fillers[] = {"number", "no", "is", "me", "us", "on", "at", NULL};
    static const char *const verbs[] = {"call", "dial", "ring", "reach", NULL};

    for (size_t back = 1; back <= 3 && back <= at; back++) {
        struct sf_str word = word_at(reading, at - back)->lowercase;

        if (sf_str_index(word, fillers) < 0)
            return names_a_phone(word) ||
                   (sf_str_index(word, verbs) >= 0 && reading_joins(reading, at, " (", 2));
    }
    return false;
}

static bool follows_a_plus(const struct reading *reading, size_t at)
{
    size_t sign = word_at(reading, at)->first - 1;

    if (reading_code(reading, sign) == '(')
        sign--;
    /* Not the zone of a time, nor a sum. */
    return reading_code(reading, sign) == '+' &&
           !(at && word_at(reading, at - 1)->end == sign &&
             !is_unspaced_letter(reading_code(reading, sign - 1)));
}

static struct phrase phone_at(const struct reading *reading, size_t at, bool is_labelled)
{
    struct sf_str start = word_at(reading, at)->lowercase;
    bool is_international = follows_a_plus(reading, at);
    bool has_code_one = start.ptr[0] == '1' && (is_international || start.len == 1);
    struct digit_groups all = groups_from(reading, at, has_code_one ? 11 : MOST_PHONE_DIGITS);
    struct sf_str lengths = sf_str_of(all.lengths);
    bool is_decimal = lengths.len == 2 && reading_joins(reading, at + 1, ".", 1);
    bool is_date = sf_str_starts(lengths, "224") || sf_str_starts(lengths, "422");

    if (all.digits < PHONE_DIGITS || (is_decimal && start.len > 3))
        return (struct phrase){0};
    if (is_international && (!is_decimal || all.digits >= 11))
        return all.phrase;
    if (is_labelled && !is_decimal && !(is_date && all.digits == 8))
        return all.phrase;

    /* With neither a plus nor a label, it must not be part of an id or of a longer number. */
    if (reading_joins(reading, at, "-_./:", 1))
        return (struct phrase){0};

    size_t american = sf_str_starts(lengths, "1334") ? 4 : 3;
    if ((sf_str_starts(lengths, "334") || sf_str_starts(lengths, "1334")) &&
        !(reading_joins(reading, at + american, "-.", 1) &&
          word_is_number(word_at(reading, at + american))))
        return (struct phrase){at, at + american};

    bool is_national = start.ptr[0] == '0' && start.len >= 2 && start.len <= 5 && all.digits >= 9 &&
                       all.digits <= 13 && !is_decimal && !sf_str_starts(lengths, "224") &&
                       !continues_digits(reading, at);
    return is_national ? all.phrase : (struct phrase){0};
}

struct phrase find_phone(const struct reading *reading, size_t from, struct sf_str key)
{
    for (size_t at = from; at < reading->words.count; at++) {
        if (!word_is_number(word_at(reading, at)))
            continue;

        struct phrase found =
            phone_at(reading, at, (at == 0 && names_a_phone(key)) || follows_a_label(reading, at));
        if (found.end)
            return found;
    }
    return (struct phrase){0};
}
