#include "compare/difference.h"

#include "base/utf8.h"

enum {
    EXCERPT_WIDTH = 160,
    EXCERPT_LEAD = 40
};

/* A path as a chain on the stack. A step without a key is an index. */
struct step {
    const struct step *parent;
    struct sf_str key;
    size_t index;
};

struct search {
    struct sf_arena *arena;
    sf_difference_list found;
    size_t most;
};

static void compare(struct search *search, const struct step *at, const struct sf_json *expected,
                    const struct sf_json *actual);

static bool is_identifier(struct sf_str key)
{
    for (size_t i = 0; i < key.len; i++)
        if (!sf_is_alnum(key.ptr[i]) && key.ptr[i] != '_')
            return false;
    return key.len && !sf_is_digit(key.ptr[0]);
}

static void put_path(struct sf_buf *out, const struct step *at, bool for_jq)
{
    if (!at) {
        sf_buf_puts(out, for_jq ? "." : "");
        return;
    }
    put_path(out, at->parent, for_jq);
    if (!at->key.ptr) {
        sf_buf_printf(out, "[%zu]", at->index);
    } else if (!for_jq || is_identifier(at->key)) {
        sf_buf_puts(out, at->parent ? "." : "");
        sf_buf_add(out, at->key);
    } else {
        sf_buf_putc(out, '[');
        sf_json_write_string(out, at->key);
        sf_buf_putc(out, ']');
    }
}

static struct sf_str format_path(struct sf_arena *arena, const struct step *at, bool for_jq)
{
    struct sf_buf path = {0};

    put_path(&path, at, for_jq);
    return sf_buf_finish(&path, arena);
}

static void compare_objects(struct search *search, const struct step *at,
                            const struct sf_json *expected, const struct sf_json *actual)
{
    expected = sf_json_sorted(search->arena, expected);
    actual = sf_json_sorted(search->arena, actual);

    const struct sf_json_member *ours = sf_json_members(expected);
    const struct sf_json_member *theirs = sf_json_members(actual);
    for (size_t i = 0, j = 0; i < expected->object.count || j < actual->object.count;) {
        int order = i == expected->object.count ? 1 : -1;

        if (i < expected->object.count && j < actual->object.count)
            order = sf_str_compare(ours[i].key, theirs[j].key);

        struct step step = {.parent = at, .key = order <= 0 ? ours[i].key : theirs[j].key};
        const struct sf_json *left = order <= 0 ? ours[i++].value : NULL;
        const struct sf_json *right = order >= 0 ? theirs[j++].value : NULL;
        compare(search, &step, left, right);
    }
}

static void compare(struct search *search, const struct step *at, const struct sf_json *expected,
                    const struct sf_json *actual)
{
    if (search->found.count >= search->most || sf_json_equal(expected, actual))
        return;
    if (sf_json_is(expected, SF_JSON_OBJECT) && sf_json_is(actual, SF_JSON_OBJECT)) {
        compare_objects(search, at, expected, actual);
    } else if (sf_json_is(expected, SF_JSON_ARRAY) && sf_json_is(actual, SF_JSON_ARRAY)) {
        for (size_t i = 0; i < SF_MAX(expected->array.count, actual->array.count); i++)
            compare(search, &(struct step){.parent = at, .index = i}, sf_json_at(expected, i),
                    sf_json_at(actual, i));
    } else {
        struct sf_difference difference = {
            .path = format_path(search->arena, at, false),
            .jq_path = format_path(search->arena, at, true),
            .expected = expected,
            .actual = actual,
        };

        SF_PUSH(search->arena, &search->found, difference);
    }
}

sf_difference_list sf_differences(struct sf_arena *arena, const struct sf_json *expected,
                                  const struct sf_json *actual, size_t most)
{
    struct search search = {.arena = arena, .most = most};

    compare(&search, NULL, expected, actual);
    return search.found;
}

struct sf_str sf_json_preview(struct sf_arena *arena, const struct sf_json *value, size_t width)
{
    struct sf_buf text = {0};

    if (!value)
        return SF_STR("nothing");
    sf_json_write(&text, value, SF_JSON_COMPACT);
    if (text.len > width) {
        text.len = sf_utf8_start(sf_buf_str(&text), width);
        sf_buf_puts(&text, "...");
    }
    return sf_buf_finish(&text, arena);
}

static struct sf_str excerpt_from(struct sf_arena *arena, struct sf_str text, size_t start)
{
    struct sf_buf excerpt = {0};
    size_t end = sf_utf8_start(text, start + EXCERPT_WIDTH);

    sf_buf_puts(&excerpt, start ? "..." : "");
    sf_json_write_string(&excerpt, sf_str_slice(text, start, end));
    sf_buf_puts(&excerpt, end < text.len ? "..." : "");
    return sf_buf_finish(&excerpt, arena);
}

struct sf_excerpts sf_difference_excerpts(struct sf_arena *arena,
                                          const struct sf_difference *difference)
{
    struct sf_str expected = sf_json_text(difference->expected);
    struct sf_str actual = sf_json_text(difference->actual);
    size_t shared = 0;

    if (!expected.ptr || !actual.ptr)
        return (struct sf_excerpts){sf_json_preview(arena, difference->expected, EXCERPT_WIDTH),
                                    sf_json_preview(arena, difference->actual, EXCERPT_WIDTH)};
    while (shared < expected.len && shared < actual.len &&
           expected.ptr[shared] == actual.ptr[shared])
        shared++;

    size_t start = shared > EXCERPT_WIDTH / 2 ? sf_utf8_start(expected, shared - EXCERPT_LEAD) : 0;
    return (struct sf_excerpts){excerpt_from(arena, expected, start),
                                excerpt_from(arena, actual, start)};
}
