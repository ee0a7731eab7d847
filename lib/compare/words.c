/* The words that changed between two texts. */
#include "base/map.h"
#include "base/utf8.h"
#include "compare/align.h"

enum {
    CONTEXT_BYTES = 30,
    MOST_PER_CHANGE = 200,
    MOST_IN_ALL = 2000
};

struct sf_tokens sf_tokenize(struct sf_arena *arena, struct sf_map *known, struct sf_str text)
{
    struct sf_tokens tokens = {.text = text};

    for (size_t at = 0, end = 0; at < text.len; at = end) {
        /* Scripts that take three bytes mostly have no spaces, so each character stands alone. */
        while (end < text.len &&
               (sf_is_alnum(text.ptr[end]) || ((unsigned char)text.ptr[end] & 0xE0) == 0xC0))
            sf_utf8_next(text, &end);
        if (end == at)
            sf_utf8_next(text, &end);

        const struct sf_map_entry *entry = sf_map_put(known, arena, sf_str_slice(text, at, end));
        SF_PUSH(arena, &tokens.ids, (uint32_t)(entry - known->items));
        SF_PUSH(arena, &tokens.starts, at);
    }
    SF_PUSH(arena, &tokens.starts, text.len);
    return tokens;
}

static struct sf_str stretch(const struct sf_tokens *tokens, size_t from, size_t to)
{
    return sf_str_slice(tokens->text, tokens->starts.items[from], tokens->starts.items[to]);
}

/* `text`, or if it is long its first `head` and last `tail` bytes. */
static void put_shortened(struct sf_buf *out, struct sf_str text, size_t head, size_t tail)
{
    if (text.len <= head + tail + 10) {
        sf_buf_add(out, text);
        return;
    }
    sf_buf_add(out, sf_str_slice(text, 0, sf_utf8_start(text, head)));
    sf_buf_puts(out, "...");
    sf_buf_add(out, sf_str_from(text, sf_utf8_start(text, text.len - tail)));
}

static void put_marked(struct sf_buf *out, const char *open, struct sf_str text, const char *close)
{
    if (!text.len)
        return;
    sf_buf_puts(out, open);
    put_shortened(out, text, MOST_PER_CHANGE, 0);
    sf_buf_puts(out, close);
}

static bool follows(struct sf_pair first, struct sf_pair second)
{
    return second.left == first.left + 1 && second.right == first.right + 1;
}

struct sf_str sf_changed_words(struct sf_arena *arena, struct sf_str before, struct sf_str after)
{
    struct sf_arena scratch = {0};
    struct sf_map known = {0};
    struct sf_tokens old = sf_tokenize(&scratch, &known, before);
    struct sf_tokens new = sf_tokenize(&scratch, &known, after);
    struct sf_pair done = {0, 0};
    sf_pair_list pairs = {0};
    struct sf_buf out = {0};
    size_t at = 0;

    bool is_complete =
        sf_align(&scratch, old.ids.items, old.ids.count, new.ids.items, new.ids.count, &pairs);
    while (at <= pairs.count && out.len < MOST_IN_ALL) {
        struct sf_pair first =
            at < pairs.count ? pairs.items[at] : (struct sf_pair){old.ids.count, new.ids.count};
        size_t length = at < pairs.count;

        while (at + length < pairs.count &&
               follows(pairs.items[at + length - 1], pairs.items[at + length]))
            length++;
        at += SF_MAX(length, 1);

        struct sf_str same = stretch(&new, first.right, first.right + length);
        bool is_last =
            first.left + length == old.ids.count && first.right + length == new.ids.count;
        /* A lone space between two changes reads better as part of one. */
        if (sf_str_is(same, " ") && !is_last && (first.left || first.right))
            continue;
        put_marked(&out, "[-", stretch(&old, done.left, first.left), "-]");
        put_marked(&out, "{+", stretch(&new, done.right, first.right), "+}");
        put_shortened(&out, same, out.len ? CONTEXT_BYTES : 0, is_last ? 0 : CONTEXT_BYTES);
        done = (struct sf_pair){first.left + length, first.right + length};
    }
    if (at < pairs.count)
        sf_buf_puts(&out, " (and more)");
    if (!is_complete)
        sf_buf_puts(&out, " (too long to compare in full)");
    sf_arena_release(&scratch);
    return sf_buf_finish(&out, arena);
}
