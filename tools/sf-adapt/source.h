/* A plan as a Python module. */
#ifndef SF_ADAPT_SOURCE_H
#define SF_ADAPT_SOURCE_H

#include "plan.h"

/* `plan` must have been made. Text from traces and options appears only in string literals. */
void source_write(struct sf_buf *out, const struct plan *plan);

#endif
