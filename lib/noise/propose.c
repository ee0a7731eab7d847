#include "noise/propose.h"

#include "base/template.h"
#include "noise/mask.h"

enum {
    CONTEXT_BYTES = 16,
    MOST_PATTERNS = 8
};

struct texts {
    struct sf_arena *arena;
    struct sf_str sides[2];
    sf_word_list masks;
};

static size_t shared_start(const struct sf_str sides[2])
{
    size_t at = 0;

    while (at < sides[0].len && at < sides[1].len && sides[0].ptr[at] == sides[1].ptr[at])
        at++;
    return at;
}

static bool agree(const struct texts *texts)
{
    return sf_str_equal(texts->sides[0], texts->sides[1]);
}

/* Keep the mask if it takes away the first place where the two differ. */
static bool try_mask(struct texts *texts, const char *source)
{
    struct sf_err unused;
    struct sf_mask *mask = sf_mask_compile(source, &unused);
    size_t at = shared_start(texts->sides);
    struct sf_str masked[2];

    if (!mask)
        return false;
    for (int side = 0; side < 2; side++)
        masked[side] = sf_mask_apply(mask, texts->arena, texts->sides[side]);

    struct sf_str head = sf_str_slice(texts->sides[0], 0, at + 1);
    struct sf_str tail = sf_str_from(texts->sides[0], head.len);
    size_t tail_left = masked[0].len - shared_start(masked);
    bool has_helped = sf_str_equal(masked[0], masked[1]) ||
                      tail_left <= sf_mask_apply(mask, texts->arena, tail).len;
    sf_mask_free(mask);
    if (!has_helped || masked[0].ptr == texts->sides[0].ptr)
        return false;
    memcpy(texts->sides, masked, sizeof(masked));
    SF_PUSH(texts->arena, &texts->masks, source);
    return true;
}

static struct sf_str word_at(struct sf_str text, size_t start)
{
    size_t end = start;

    while (end < text.len && sf_is_alnum(text.ptr[end]))
        end++;
    return sf_str_slice(text, start, end);
}

static bool is_made_of(const struct sf_str words[2], const char *letters)
{
    for (int side = 0; side < 2; side++)
        for (size_t i = 0; i < words[side].len; i++)
            if (!sf_is_one_of(words[side].ptr[i], letters))
                return false;
    return true;
}

static bool has_digit(struct sf_str word)
{
    for (size_t i = 0; i < word.len; i++)
        if (sf_is_digit(word.ptr[i]))
            return true;
    return false;
}

static void put_context(struct sf_buf *out, struct sf_str before)
{
    size_t start = before.len;

    while (start && before.len - start < CONTEXT_BYTES && before.ptr[start - 1] >= ' ' &&
           before.ptr[start - 1] <= '~' && !sf_is_one_of(before.ptr[start - 1], ">0123456789"))
        start--;
    sf_buf_puts(out, before.len ? "" : "^");
    for (; start < before.len; start++)
        sf_buf_printf(out, "%s%c", sf_is_one_of(before.ptr[start], ".[]()*+?{}|^$\\") ? "\\" : "",
                      before.ptr[start]);
}

/* A pattern for the first word that differs, after the text before it; NULL unless it is a code. */
static const char *pattern_for_word(const struct texts *texts)
{
    size_t start = shared_start(texts->sides);
    struct sf_buf pattern = {0};

    while (start && sf_is_alnum(texts->sides[0].ptr[start - 1]))
        start--;

    struct sf_str words[2] = {word_at(texts->sides[0], start), word_at(texts->sides[1], start)};
    if (!has_digit(words[0]) || !has_digit(words[1]))
        return NULL;
    put_context(&pattern, sf_str_slice(texts->sides[0], 0, start));
    if (is_made_of(words, "0123456789"))
        sf_buf_puts(&pattern, "[0-9]+(\\.[0-9]+)?");
    else
        sf_buf_printf(&pattern, words[0].len == words[1].len ? "%s{%zu}" : "%s+",
                      is_made_of(words, "0123456789abcdef") ? "[0-9a-f]" : "[0-9A-Za-z]",
                      words[0].len);
    return sf_buf_finish(&pattern, texts->arena).ptr;
}

static bool mask_first_difference(struct texts *texts)
{
    for (const char *const *name = sf_mask_names; *name; name++)
        if (try_mask(texts, *name))
            return true;

    const char *pattern = pattern_for_word(texts);
    return pattern && try_mask(texts, pattern);
}

static void add_rule(struct sf_arena *arena, struct sf_json *rules, const char *mask,
                     struct sf_str path)
{
    struct sf_json *rule = sf_json_object(arena);

    if (mask)
        sf_json_set_cstring(arena, rule, "mask", mask);
    sf_json_set_text(arena, rule, mask ? "at" : "ignore", path);
    sf_json_push(arena, rules, rule);
}

bool sf_propose_rules(struct sf_arena *arena, const struct sf_difference *difference,
                      struct sf_json *rules)
{
    struct texts texts = {
        .arena = arena,
        .sides = {sf_json_text(difference->expected), sf_json_text(difference->actual)},
    };
    bool can_mask = texts.sides[0].ptr && texts.sides[1].ptr;

    while (can_mask && !agree(&texts))
        can_mask = texts.masks.count < MOST_PATTERNS && mask_first_difference(&texts);
    if (!can_mask) {
        add_rule(arena, rules, NULL, difference->jq_path);
        return false;
    }
    SF_EACH (mask, &texts.masks)
        add_rule(arena, rules, *mask, difference->jq_path);
    return true;
}

const char *sf_rule_as_option(struct sf_arena *arena, const struct sf_json *rule)
{
    struct sf_buf option = {0};
    const char *kind = sf_json_get(rule, "mask") ? "mask" : "ignore";

    sf_buf_printf(&option, "--%s ", kind);
    sf_put_shell_word(&option, sf_json_get_text(rule, kind));
    return sf_buf_finish(&option, arena).ptr;
}
