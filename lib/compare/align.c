/* Myers' algorithm, which takes time in proportion to the number of differences. */
#include "compare/align.h"

enum {
    MOST_EDITS = 3000
};

/* Text that repeats itself matches far along every diagonal, so few edits do not mean few steps. */
static const int64_t most_steps = INT64_C(200) * 1000 * 1000;

struct problem {
    const uint32_t *left, *right;
    int64_t left_count, right_count;
    int64_t steps;
    /* For each number of edits d, how far into `left` each diagonal -d, -d+2, ... d reaches. */
    int32_t *reach[MOST_EDITS + 1];
};

/* Whether the best path to diagonal number `i` comes by skipping an item of `right`. */
static bool comes_from_above(const struct problem *p, int64_t edits, int64_t i)
{
    return i == 0 || (i < edits && p->reach[edits - 1][i - 1] < p->reach[edits - 1][i]);
}

static int64_t start_of(const struct problem *p, int64_t edits, int64_t i)
{
    if (!edits)
        return 0;
    return comes_from_above(p, edits, i) ? p->reach[edits - 1][i] : p->reach[edits - 1][i - 1] + 1;
}

/* Extend each diagonal by one more edit. Returns the one that reached the end, or -1. */
static int64_t advance(struct problem *p, int64_t edits, struct sf_arena *arena)
{
    p->reach[edits] = SF_NEW_ARRAY(arena, int32_t, (size_t)edits + 1);
    for (int64_t i = 0; i <= edits && p->steps < most_steps; i++) {
        int64_t start = start_of(p, edits, i);
        int64_t x = start;
        int64_t y = x - (2 * i - edits);

        for (; x < p->left_count && y < p->right_count && p->left[x] == p->right[y]; y++)
            x++;
        p->steps += x - start;
        p->reach[edits][i] = (int32_t)x;
        if (x >= p->left_count && y >= p->right_count)
            return i;
    }
    return -1;
}

static void trace_back(const struct problem *p, int64_t edits, int64_t i, size_t offset,
                       struct sf_arena *arena, sf_pair_list *pairs)
{
    if (edits)
        trace_back(p, edits - 1, comes_from_above(p, edits, i) ? i : i - 1, offset, arena, pairs);
    for (int64_t x = start_of(p, edits, i); x < p->reach[edits][i]; x++)
        SF_PUSH(arena, pairs,
                (struct sf_pair){offset + (size_t)x, offset + (size_t)(x - (2 * i - edits))});
}

static bool align_middle(struct problem *p, size_t offset, struct sf_arena *arena,
                         sf_pair_list *pairs)
{
    struct sf_arena scratch = {0};
    int64_t last = -1;

    for (int64_t edits = 0; last < 0 && edits <= MOST_EDITS && p->steps < most_steps; edits++)
        if ((last = advance(p, edits, &scratch)) >= 0)
            trace_back(p, edits, last, offset, arena, pairs);
    sf_arena_release(&scratch);
    return last >= 0;
}

bool sf_align(struct sf_arena *arena, const uint32_t *left, size_t left_count,
              const uint32_t *right, size_t right_count, sf_pair_list *pairs)
{
    size_t shorter = SF_MIN(left_count, right_count);
    size_t head = 0;
    size_t tail = 0;
    bool is_complete = true;

    for (; head < shorter && left[head] == right[head]; head++)
        SF_PUSH(arena, pairs, (struct sf_pair){head, head});
    while (head + tail < shorter && left[left_count - 1 - tail] == right[right_count - 1 - tail])
        tail++;
    if (head + tail < shorter) {
        struct problem middle = {
            .left = left + head,
            .right = right + head,
            .left_count = (int64_t)(left_count - head - tail),
            .right_count = (int64_t)(right_count - head - tail),
        };

        is_complete = align_middle(&middle, head, arena, pairs);
    }
    for (; tail > 0; tail--)
        SF_PUSH(arena, pairs, (struct sf_pair){left_count - tail, right_count - tail});
    return is_complete;
}
