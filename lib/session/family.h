/* The agent and every process that descends from it, whatever groups or sessions they join. */
#ifndef SF_SESSION_FAMILY_H
#define SF_SESSION_FAMILY_H

#include <stddef.h>
#include <sys/types.h>

/* Call before starting the agent, so that its orphans become our children and can still be found.
 */
void sf_family_adopt_orphans(void);

/* Signal each living descendant of this process, and return how many there were. */
size_t sf_family_signal(pid_t agent, int number);

#endif
