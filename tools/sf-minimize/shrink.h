/* Delta debugging: dropping ever smaller pieces for as long as the failure stays. */
#ifndef SF_MINIMIZE_SHRINK_H
#define SF_MINIMIZE_SHRINK_H

#include "trial.h"

/* A list that can lose a range of its items. Both functions look at the trial's `best`. */
struct shrinkable {
    void *context;
    size_t (*count)(void *context);
    /* Whether the failure stays without the items from `from` up to `to`. */
    bool (*try_without)(void *context, size_t from, size_t to);
    size_t smallest_piece;
    bool is_hasty; /* give up once many pieces of one size have all been needed */
};

void shrink(const struct trial *trial, const struct shrinkable *list);

/* Drop calls, with all that belongs to them, and state changes. */
void shrink_calls(struct trial *trial, bool is_hasty);

/* Drop members, items and stretches of long text from the payloads. */
void shrink_payloads(struct trial *trial);

#endif
