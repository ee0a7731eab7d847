/* --override and --fail: other results than the recorded ones, for this replay only. */
#ifndef SF_REPLAY_WHATIF_H
#define SF_REPLAY_WHATIF_H

#include "ledger.h"

struct whatif {
    sf_word_list overrides; /* STEP=JSON */
    sf_word_list failures;  /* STEP=TYPE:MESSAGE */
};

/* Note each on its call's entry. STEP is the step or the id of a call, or of its result. */
SF_MUST_USE int whatif_apply(const struct whatif *whatif, struct ledger *ledger,
                             struct sf_err *err);

#endif
