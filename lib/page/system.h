/* The page of sf-reconstruct: each system's graph of roles, with its prompts and tool profiles. */
#ifndef SF_PAGE_SYSTEM_H
#define SF_PAGE_SYSTEM_H

#include "page/page.h"

/* Add systems to it, then call sf_page_finish. */
struct sf_page sf_system_page(struct sf_buf *out);

void sf_system_page_add(struct sf_page *page, const struct sf_json *system, struct sf_arena *arena);

#endif
