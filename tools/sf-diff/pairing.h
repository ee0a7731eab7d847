/* Which step of one run stands for which of the other. */
#ifndef SF_DIFF_PAIRING_H
#define SF_DIFF_PAIRING_H

#include "compare/align.h"
#include "steps.h"

struct pairing {
    sf_pair_list pairs;
    bool is_rough; /* the runs differ too much to search in full, so some pairs go by position */
};

/* Equal steps are paired first; between them, calls with one input; then one label; then one type.
 */
struct pairing pair_steps(const step_list *baseline, const step_list *candidate,
                          struct sf_arena *arena);

#endif
