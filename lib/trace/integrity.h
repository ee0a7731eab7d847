/* Checking a bundle's files against integrity.json. */
#ifndef SF_TRACE_INTEGRITY_H
#define SF_TRACE_INTEGRITY_H

#include "base/minisign.h"
#include "trace/issues.h"

/* Start from {0}. It must stay in place from start to finish. */
struct sf_integrity {
    const sf_public_key_list *keys; /* if set, one of them must have signed the bundle */
    struct sf_sha256 events_sha;
};

/* Call it when a bundle is opened, to have its events hashed as they are read. */
void sf_integrity_start(struct sf_integrity *integrity, struct sf_run *run);

/* Add what is wrong. A bundle without integrity.json gives an issue of status 3. */
void sf_integrity_finish(struct sf_integrity *integrity, const struct sf_run *run,
                         struct sf_issues *issues);

bool sf_bundle_is_sealed(const struct sf_run *run);

#endif
