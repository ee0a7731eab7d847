/* What makes a well-formed run valid: Stepfork's second stage of checks, with its codes. */
#ifndef SF_TRACE_RULES_H
#define SF_TRACE_RULES_H

#include "trace/issues.h"

/* Ids, run id, step order and parent of the event that was just added to `run`. */
void sf_rules_check_event(struct sf_issues *issues, const struct sf_run *run,
                          const struct sf_event *event);

/* Its stored fingerprints. With `are_required`, one that is due and null is an issue too. */
void sf_rules_check_hashes(struct sf_issues *issues, const struct sf_run *run,
                           const struct sf_event *event, bool are_required);

/* At the run's end: the manifest's count of events. */
void sf_rules_check_count(struct sf_issues *issues, const struct sf_run *run);

/* At the run's end: what --partial leaves out. */
void sf_rules_check_whole(struct sf_issues *issues, const struct sf_run *run,
                          enum sf_run_status status);

/* At the run's end: tell parents that came later from those that never came. */
void sf_rules_settle_parents(struct sf_issues *issues, const struct sf_run *run);

#endif
