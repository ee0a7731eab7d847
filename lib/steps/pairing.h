/* Which step of one run stands for which of the other. */
#ifndef SF_STEPS_PAIRING_H
#define SF_STEPS_PAIRING_H

#include "compare/align.h"
#include "steps/steps.h"

struct sf_pairing {
    sf_pair_list pairs;
    bool is_rough; /* the runs differ too much to search in full, so some pairs go by position */
};

/* Equal steps are paired first; between them, calls with one input; then one label; then one type.
 */
struct sf_pairing sf_pair_steps(const sf_step_list *baseline, const sf_step_list *candidate,
                                struct sf_arena *arena);

#endif
