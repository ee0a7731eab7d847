#include "pickers.h"

#include "unfold.h"

enum {
    SHORT_VALUE = 3, /* characters */
};

/* These are nobody's own, and requests and JSON are made of them. */
static const char *const structural_words[] = {
    "true",     "false", "null",    "user",    "assistant", "system", "developer", "tool",
    "function", "text",  "message", "content", "role",      "type",   NULL};

static const char option[] = "--pseudonymize";

/* The length of the step of a path that `text` starts with: .key, ."key", [], [0] or ["key"]. */
static size_t step_length(struct sf_str text)
{
    size_t at = sf_str_starts(text, ".");
    size_t name = at;

    if (at < text.len && sf_is_one_of(text.ptr[at], "\"[")) {
        size_t end = sf_str_find(text, text.ptr[at] == '[' ? SF_STR("]") : SF_STR("\""), at + 1);

        return end == SF_NOT_FOUND ? 0 : end + 1;
    }
    while (name && at < text.len && (sf_is_alnum(text.ptr[at]) || text.ptr[at] == '_'))
        at++;
    return at > name ? at : 0;
}

/*
 * A path leads nowhere in most events, which must not be an error. Each step gets its own "?",
 * since one around the whole would drop what follows the first misfit. Other code stays as it is.
 */
static const char *lenient_path(struct sf_arena *arena, const char *source)
{
    struct sf_str rest = sf_str_trim(sf_str_of(source));
    struct sf_buf path = {0};

    for (size_t length; source[0] != '[' && (length = step_length(rest));) {
        sf_buf_printf(&path, "%.*s?", (int)length, rest.ptr);
        rest = sf_str_from(rest, length);
    }

    const char *lenient = sf_buf_finish(&path, arena).ptr;
    return rest.len ? source : lenient;
}

/* Takes an array of texts, and gives [text's number, offset, length] for each match, or for its
 * groups. */
static int compile_pattern(struct picker *picker, struct sf_arena *arena, struct sf_err *err)
{
    const char *close = strrchr(picker->source, '/');
    struct sf_str pattern = {picker->source + 1, (size_t)(close - picker->source) - 1};

    if (close <= picker->source + 1 || (close[1] && strcmp(close, "/i") != 0))
        return sf_invalid(err, "usage", "%s takes a pattern as /REGEX/ or /REGEX/i, not '%s'",
                          option, picker->source);

    struct sf_str quoted = sf_json_format(arena, sf_json_string(arena, pattern), SF_JSON_COMPACT);
    const char *code = sf_arena_printf(
        arena,
        "range(length) as $text | .[$text] | match(%s; \"gn%s\") | "
        "(.captures | select(. != [])[]) // . | select(.length > 0) | [$text, .offset, .length]",
        quoted.ptr, close + 1);
    picker->expr = sf_expr_compile(option, code, err);
    if (!picker->expr)
        return -1;
    /* jq reads a pattern only when it has a text to try it on. */
    if (sf_expr_run(picker->expr, arena, sf_json_parse(arena, SF_STR("[\"\"]"), NULL), err))
        return 0;

    const char *cause = strstr(err->message, "Regex failure: ");
    return sf_invalid(err, "invalid_expression", "%s '%s' does not compile: %s", option,
                      picker->source,
                      sf_arena_printf(arena, "%s", cause ? strchr(cause, ':') + 2 : err->message));
}

int pickers_add(struct pickers *pickers, const char *source, struct sf_err *err)
{
    struct sf_arena *arena = &pickers->arena;

    if (strcmp(source, "email,phone") == 0 || strcmp(source, "phone,email") == 0)
        return pickers_add(pickers, "email", err) < 0 ? -1 : pickers_add(pickers, "phone", err);
    SF_PUSH(arena, &pickers->list, (struct picker){.source = source});

    struct picker *picker = &pickers->list.items[pickers->list.count - 1];
    if (strcmp(source, "email") == 0) {
        picker->kind = PICKS_EMAILS;
    } else if (strcmp(source, "phone") == 0) {
        picker->kind = PICKS_PHONES;
    } else if (source[0] == '/') {
        picker->kind = PICKS_BY_PATTERN;
        return compile_pattern(picker, arena, err);
    } else if (!strpbrk(source, ".\"")) {
        return sf_invalid(err, "usage",
                          "%s takes email, phone, a /PATTERN/ or a jq path such as .output.name, "
                          "not '%s'",
                          option, source);
    } else {
        picker->kind = PICKS_BY_JQ;
        picker->expr = sf_expr_compile(option, lenient_path(arena, source), err);
        return picker->expr ? 0 : -1;
    }
    return 0;
}

/* One picker at work on one record. */
struct search {
    struct picker *picker;
    struct dictionary *dictionary;
    struct sf_arena *scratch;
    struct sf_json *texts;    /* gathered for a pattern */
    SF_VEC(bool) has_escapes; /* for each of those */
};

typedef void text_visitor(struct search *search, struct sf_str text, struct sf_str key);

enum keys {
    WITHOUT_KEYS,
    WITH_KEYS,
};

static void visit_texts(struct search *search, text_visitor *visit, enum keys keys,
                        const struct sf_json *value, struct sf_str key)
{
    if (sf_json_is_number(value))
        visit(search, value->number, key);
    else if (sf_json_is(value, SF_JSON_STRING))
        visit(search, sf_json_text(value), key);
    SF_EACH_ITEM (item, value)
        visit_texts(search, visit, keys, item, key);
    SF_EACH_MEMBER (member, value) {
        bool is_generic = names_a_phone(key) || sf_str_is(member->key, "number") ||
                          sf_str_is(member->key, "value");

        if (keys == WITH_KEYS)
            visit(search, member->key, SF_NO_STR);
        visit_texts(search, visit, keys, member->value, is_generic ? key : member->key);
    }
}

static void take_contacts(struct search *search, struct sf_str text, struct sf_str key)
{
    struct picker *picker = search->picker;
    struct sf_arena arena = {0};
    struct reading reading = reading_of(&arena, text, ESCAPES_UNDONE);
    struct phrase found = {0};

    if (picker->kind == PICKS_EMAILS)
        while ((found = find_email(&reading, found.end)).end)
            picker->has_picked |= dictionary_add(search->dictionary, &reading, found);
    else
        while ((found = find_phone(&reading, found.end, key)).end)
            picker->has_picked |= dictionary_add_phone(search->dictionary, &reading, found);
    sf_arena_release(&arena);
}

static void take_value(struct search *search, struct sf_str text, struct sf_str key)
{
    struct reading reading = reading_of(search->scratch, text, ESCAPES_UNDONE);

    (void)key;
    if (sf_str_index(text, structural_words) >= 0 ||
        !dictionary_add(search->dictionary, &reading, (struct phrase){0, reading.words.count}))
        return;
    search->picker->has_picked = true;
    search->picker->has_picked_short_value |=
        reading.characters.count <= SHORT_VALUE && word_is_number(reading.words.items);
}

static void gather(struct search *search, struct sf_str text, struct sf_str key)
{
    struct sf_arena *arena = search->scratch;

    (void)key;
    sf_json_push(arena, search->texts, sf_json_string(arena, text));
    SF_PUSH(arena, &search->has_escapes, may_hold_escapes(text));
    if (may_hold_escapes(text)) {
        struct reading reading = reading_of(arena, text, ESCAPES_UNDONE);
        struct sf_str plain = reading_slice(&reading, arena, 0, reading.characters.count);

        sf_json_push(arena, search->texts, sf_json_string(arena, plain));
        SF_PUSH(arena, &search->has_escapes, false);
    }
}

/* Only whole words are replaced, so a match within a word also picks that word. */
static void take_words_around(struct search *search, const struct reading *text, size_t first,
                              size_t end)
{
    size_t wide_first = first;
    size_t wide_end = end;

    SF_EACH (word, &text->words) {
        if (word->first >= end)
            break;
        if (word->end > first) {
            wide_first = SF_MIN(wide_first, word->first);
            wide_end = SF_MAX(wide_end, word->end);
        }
    }
    if (wide_end - wide_first > end - first)
        take_value(search, reading_slice(text, search->scratch, wide_first, wide_end), SF_NO_STR);
}

static void take_matches(struct search *search, const struct sf_json *matches)
{
    struct reading reading = {0};

    SF_EACH_ITEM (match, matches) {
        size_t number = (size_t)sf_json_to_double(sf_json_at(match, 0));
        size_t first = (size_t)sf_json_to_double(sf_json_at(match, 1));
        size_t length = (size_t)sf_json_to_double(sf_json_at(match, 2));
        struct sf_str text = sf_json_text(sf_json_at(search->texts, number));

        if (text.ptr != reading.text.ptr || text.len != reading.text.len)
            reading = reading_of(search->scratch, text, ESCAPES_IGNORED);
        take_value(search, reading_slice(&reading, search->scratch, first, first + length),
                   SF_NO_STR);

        /* There, a word may begin with the letter of an escape; its plain twin is widened. */
        bool has_escapes = number < search->has_escapes.count && search->has_escapes.items[number];
        if (!has_escapes)
            take_words_around(search, &reading, first, first + length);
    }
}

static int take_outputs(struct search *search, const struct sf_json *input, struct sf_err *err)
{
    const struct sf_json *outputs = sf_expr_run(search->picker->expr, search->scratch, input, err);

    if (!outputs) /* jq's own message would quote the data */
        return sf_invalid(err, "expression_error",
                          "%s '%s' raised an error on this event; narrow it with select, or put ? "
                          "after the step that may not fit",
                          option, search->picker->source);
    if (search->picker->kind == PICKS_BY_PATTERN)
        take_matches(search, outputs);
    else
        visit_texts(search, take_value, WITHOUT_KEYS, outputs, SF_NO_STR);
    return 0;
}

int pickers_apply(struct pickers *pickers, const struct sf_json *event,
                  const struct sf_json *content, struct dictionary *dictionary,
                  struct sf_arena *scratch, struct sf_err *err)
{
    SF_EACH (picker, &pickers->list) {
        struct search search = {picker, dictionary, scratch, .texts = sf_json_array(scratch)};
        int rc = 0;

        if (picker->kind == PICKS_BY_PATTERN) {
            visit_texts(&search, gather, WITH_KEYS, unfold(scratch, content), SF_NO_STR);
            rc = take_outputs(&search, search.texts, err);
        } else if (picker->kind != PICKS_BY_JQ) {
            visit_texts(&search, take_contacts, WITH_KEYS, content, SF_NO_STR);
        } else if (event) {
            rc = take_outputs(&search, unfold(scratch, event), err);
        }
        if (rc < 0)
            return -1;
    }
    return 0;
}

void pickers_warn(const struct pickers *pickers, const struct sf_warner *warner)
{
    SF_EACH (picker, &pickers->list) {
        if (!picker->has_picked)
            sf_warn(warner, "%s '%s' found nothing to replace", option, picker->source);
        if (picker->has_picked_short_value)
            sf_warn(warner,
                    "%s '%s' picked a number below 1000, and every equal number in its run "
                    "changed too",
                    option, picker->source);
    }
}

void pickers_release(struct pickers *pickers)
{
    SF_EACH (picker, &pickers->list)
        sf_expr_free(picker->expr);
    sf_arena_release(&pickers->arena);
}
