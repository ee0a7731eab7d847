/*
 * An answer from the trace is instant, so calls that the agent makes side by side would be saved
 * one after the other, and a strict replay would then hold them to that order.
 */
#ifndef SF_ADOPT_OVERLAP_H
#define SF_ADOPT_OVERLAP_H

#include "adopter.h"

/* The same events, with the results of calls that may be in flight together after all of them. */
sf_event_list with_overlaps(struct adopter *adopter, const sf_event_list *given);

#endif
