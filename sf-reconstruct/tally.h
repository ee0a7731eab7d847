/* Finding the most frequent of many texts. */
#ifndef SF_RECONSTRUCT_TALLY_H
#define SF_RECONSTRUCT_TALLY_H

#include "model.h"

/* Unless the model is a shard, a text is kept only once it leads: dated prompts never repeat. */
void tally_add(struct tally *tally, struct model *model, struct sf_str text, size_t count);

/* Absent if there is none. */
static inline struct sf_str tally_leader(const struct tally *tally)
{
    return tally->leader ? tally->leader->text : SF_NO_STR;
}

#endif
