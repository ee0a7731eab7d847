#include "match/ratio.h"

#include "base/utf8.h"

enum {
    FOREIGN = 0,          /* the symbol of any character that the new text lacks */
    POPULAR_FROM = 200,   /* difflib's "autojunk" starts at this length */
    MOST_MASK_WORDS = 16, /* past this, the ceiling comes from the lengths alone */
};

/* In steps of the search: for one recorded text, and for all that a probe meets. */
static const int64_t pair_work_limit = INT64_C(50) * 1000 * 1000;
static const int64_t probe_work_limit = INT64_C(500) * 1000 * 1000;

/* A stretch of the new text (a) and one of the recorded text (b). */
struct range {
    uint32_t a_start, a_end, b_start, b_end;
};

struct block {
    uint32_t a, b, size;
};

/* The length of the common run that ends at a place in b, if `row` is the one asked about. */
struct cell {
    uint32_t row, length;
};

/* Characters are numbered from 1 as symbols, so that tables can be indexed by them. */
struct sf_probe {
    struct sf_arena *arena;
    uint32_t ascii_symbols[128];
    SF_VEC(uint32_t) others; /* sorted code points, whose symbols start at `first_other` */
    uint32_t first_other;
    uint32_t symbol_count;
    SF_VEC(uint32_t) a;
    uint64_t *masks; /* for each symbol, the places where it stands in a */
    size_t mask_words;
    int64_t work_left;

    /* Of the recorded text in hand. */
    int64_t work_floor; /* the search ends when `work_left` falls to this */
    SF_VEC(uint32_t) b;
    uint32_t *starts; /* for each symbol, where its places start in `places` */
    uint32_t *ends;
    uint32_t *places;
    struct cell *cells[2];
    size_t room;
    uint32_t row;
    SF_VEC(struct range) pending;
};

static int code_order(const void *left, const void *right)
{
    uint32_t a = *(const uint32_t *)left;
    uint32_t b = *(const uint32_t *)right;

    return (a > b) - (a < b);
}

static inline uint32_t next_symbol(const struct sf_probe *probe, struct sf_str text, size_t *at)
{
    if ((unsigned char)text.ptr[*at] < 0x80)
        return probe->ascii_symbols[(unsigned char)text.ptr[(*at)++]];

    size_t next = *at; /* a copy, so that the caller's can stay in a register */
    uint32_t code = sf_utf8_next(text, &next);

    *at = next;

    const uint32_t *found =
        probe->others.count
            ? bsearch(&code, probe->others.items, probe->others.count, sizeof(code), code_order)
            : NULL;
    return found ? probe->first_other + (uint32_t)(found - probe->others.items) : FOREIGN;
}

static void number_symbols(struct sf_probe *probe, struct sf_str text)
{
    size_t kept = 0;

    probe->first_other = 1;
    for (size_t at = 0; at < text.len;) {
        uint32_t code = sf_utf8_next(text, &at);

        if (code >= 0x80)
            SF_PUSH(probe->arena, &probe->others, code);
        else if (!probe->ascii_symbols[code])
            probe->ascii_symbols[code] = probe->first_other++;
    }
    SF_SORT(&probe->others, code_order);
    SF_EACH (code, &probe->others)
        if (!kept || *code != probe->others.items[kept - 1])
            probe->others.items[kept++] = *code;
    probe->others.count = kept;
    probe->symbol_count = probe->first_other + (uint32_t)kept;
}

struct sf_probe *sf_probe_new(struct sf_arena *arena, struct sf_str text)
{
    struct sf_probe *probe = SF_NEW(arena, struct sf_probe);

    probe->arena = arena;
    probe->work_left = probe_work_limit;
    number_symbols(probe, text);
    for (size_t at = 0; at < text.len;)
        SF_PUSH(arena, &probe->a, next_symbol(probe, text, &at));
    probe->starts = SF_NEW_ARRAY(arena, uint32_t, probe->symbol_count);
    probe->ends = SF_NEW_ARRAY(arena, uint32_t, probe->symbol_count);
    probe->mask_words = probe->a.count / 64 + 1;
    if (probe->mask_words <= MOST_MASK_WORDS) {
        probe->masks = SF_NEW_ARRAY(arena, uint64_t, probe->symbol_count * probe->mask_words);
        for (size_t i = 0; i < probe->a.count; i++)
            probe->masks[probe->a.items[i] * probe->mask_words + i / 64] |= UINT64_C(1) << i % 64;
    }
    return probe;
}

static double ratio_of(size_t matches, size_t total)
{
    return total ? 2.0 * (double)matches / (double)total : 1.0;
}

/* Matching blocks form a common subsequence, and the longest of those is quick to find by bits. */
static inline double subsequence_ratio(const struct sf_probe *probe, struct sf_str recorded,
                                       size_t words)
{
    uint64_t unmatched[MOST_MASK_WORDS];
    size_t length = 0;
    size_t longest = 0;

    for (size_t word = 0; word < words; word++)
        unmatched[word] = UINT64_MAX;
    for (size_t at = 0; at < recorded.len; length++) {
        const uint64_t *mask = &probe->masks[next_symbol(probe, recorded, &at) * words];
        uint64_t carry = 0;

        for (size_t word = 0; word < words; word++) {
            uint64_t old = unmatched[word];
            uint64_t sum = old + (old & mask[word]) + carry;

            carry = (sum < old) | (carry & (sum == old));
            unmatched[word] = sum | (old & ~mask[word]);
        }
    }
    for (size_t word = 0; word < words; word++)
        longest += (size_t)__builtin_popcountll(~unmatched[word]);
    return ratio_of(longest, probe->a.count + length);
}

double sf_probe_ceiling(struct sf_probe *probe, struct sf_str recorded)
{
    if (!probe->masks) {
        size_t length = sf_utf8_length(recorded);

        return ratio_of(SF_MIN(probe->a.count, length), probe->a.count + length);
    }
    /* With a constant here, the usual short texts are worked in registers. */
    if (probe->mask_words == 1)
        return subsequence_ratio(probe, recorded, 1);
    if (probe->mask_words == 2)
        return subsequence_ratio(probe, recorded, 2);
    return subsequence_ratio(probe, recorded, probe->mask_words);
}

static void make_room(struct sf_probe *probe)
{
    if (probe->room > probe->b.count)
        return;
    probe->room = SF_MAX(probe->room * 2, probe->b.count + 1);
    probe->places = SF_NEW_ARRAY(probe->arena, uint32_t, probe->room);
    probe->cells[0] = SF_NEW_ARRAY(probe->arena, struct cell, probe->room);
    probe->cells[1] = SF_NEW_ARRAY(probe->arena, struct cell, probe->room);
}

/* List where each symbol stands in the recorded text, leaving out the popular ones as difflib does.
 */
static void index_recorded(struct sf_probe *probe, struct sf_str recorded)
{
    uint32_t *counts = memset(probe->ends, 0, probe->symbol_count * sizeof(*counts));
    uint32_t total = 0;

    probe->b.count = 0;
    for (size_t at = 0; at < recorded.len;) {
        uint32_t symbol = next_symbol(probe, recorded, &at);

        SF_PUSH(probe->arena, &probe->b, symbol);
        counts[symbol]++;
    }
    make_room(probe);
    for (uint32_t symbol = 0; symbol < probe->symbol_count; symbol++) {
        bool is_popular =
            probe->b.count >= POPULAR_FROM && counts[symbol] > probe->b.count / 100 + 1;

        probe->starts[symbol] = total;
        total += symbol == FOREIGN || is_popular ? 0 : counts[symbol];
        probe->ends[symbol] = total;
    }
    for (uint32_t symbol = 0; symbol < probe->symbol_count; symbol++)
        probe->starts[symbol] =
            probe->starts[symbol] == probe->ends[symbol] ? UINT32_MAX : probe->ends[symbol];
    for (size_t j = probe->b.count; j-- > 0;)
        if (probe->starts[probe->b.items[j]] != UINT32_MAX)
            probe->places[--probe->starts[probe->b.items[j]]] = (uint32_t)j;
}

static struct block extend(const struct sf_probe *probe, struct range range, struct block block)
{
    const uint32_t *a = probe->a.items;
    const uint32_t *b = probe->b.items;

    while (block.a > range.a_start && block.b > range.b_start && a[block.a - 1] == b[block.b - 1])
        block = (struct block){block.a - 1, block.b - 1, block.size + 1};
    while (block.a + block.size < range.a_end && block.b + block.size < range.b_end &&
           a[block.a + block.size] == b[block.b + block.size])
        block.size++;
    return block;
}

/* Where in `places` the symbol's first place at or after `from` is. */
static uint32_t first_place(const struct sf_probe *probe, uint32_t symbol, uint32_t from)
{
    uint32_t high = probe->ends[symbol];
    uint32_t low = SF_MIN(probe->starts[symbol], high);

    while (low < high && probe->places[low] < from) {
        uint32_t middle = low + (high - low) / 2;

        if (probe->places[middle] < from)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Of the longest common runs in the range, the one that starts first in a, then first in b. */
static struct block longest_match(struct sf_probe *probe, struct range range)
{
    struct block best = {range.a_start, range.b_start, 0};

    probe->row++; /* so that no cell of an earlier range counts as the row before */
    for (uint32_t i = range.a_start; i < range.a_end && probe->work_left > probe->work_floor; i++) {
        uint32_t symbol = probe->a.items[i];
        uint32_t row = ++probe->row;
        const struct cell *before = probe->cells[(row - 1) % 2];
        struct cell *now = probe->cells[row % 2];
        uint32_t first = first_place(probe, symbol, range.b_start);
        uint32_t at = first;

        for (; at < probe->ends[symbol] && probe->places[at] < range.b_end; at++) {
            uint32_t j = probe->places[at];
            uint32_t length = 1 + (before[j].row == row - 1 ? before[j].length : 0);

            now[j + 1] = (struct cell){row, length};
            if (length > best.size)
                best = (struct block){i + 1 - length, j + 1 - length, length};
        }
        probe->work_left -= 1 + at - first;
    }
    return extend(probe, range, best);
}

double sf_probe_ratio(struct sf_probe *probe, struct sf_str recorded, bool *is_cut_short)
{
    size_t matches = 0;

    probe->work_floor = SF_MAX(probe->work_left - pair_work_limit, 0);
    index_recorded(probe, recorded);
    SF_PUSH(probe->arena, &probe->pending,
            (struct range){0, (uint32_t)probe->a.count, 0, (uint32_t)probe->b.count});
    while (probe->pending.count) {
        struct range range = probe->pending.items[--probe->pending.count];
        struct block block = longest_match(probe, range);
        struct range left = {range.a_start, block.a, range.b_start, block.b};
        struct range right = {block.a + block.size, range.a_end, block.b + block.size, range.b_end};

        matches += block.size;
        if (block.size && left.a_start < left.a_end && left.b_start < left.b_end)
            SF_PUSH(probe->arena, &probe->pending, left);
        if (block.size && right.a_start < right.a_end && right.b_start < right.b_end)
            SF_PUSH(probe->arena, &probe->pending, right);
    }
    *is_cut_short |= probe->work_left <= probe->work_floor;
    return ratio_of(matches, probe->a.count + probe->b.count);
}
