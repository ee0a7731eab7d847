#include "tally.h"

static bool outranks(const struct tallied *one, const struct tallied *other)
{
    return one->count > other->count || (one->count == other->count && one->order < other->order);
}

void tally_add(struct tally *tally, struct model *model, struct sf_str text, size_t count)
{
    if (tally->leader && sf_str_equal(tally->leader->text, text)) {
        tally->leader->count += count;
        return;
    }

    struct sf_digest digest = sf_sha256_of(text);
    struct tallied *seen =
        SF_MAP_ENSURE(&tally->texts, &model->arena, sf_digest_key(&digest), struct tallied);

    if (!seen->order)
        seen->order = tally->texts.count;
    seen->count += count;
    if (!tally->leader || outranks(seen, tally->leader))
        tally->leader = seen;
    if (!seen->text.ptr && (seen == tally->leader || model->is_shard))
        seen->text = sf_arena_copy(&model->arena, text);
}
