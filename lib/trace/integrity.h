/* Checking a bundle's files against integrity.json. */
#ifndef SF_TRACE_INTEGRITY_H
#define SF_TRACE_INTEGRITY_H

#include <pthread.h>

#include "base/minisign.h"
#include "trace/issues.h"

/* Start from {0}. It must stay in place from start to release. */
struct sf_integrity {
    const sf_public_key_list *keys; /* if set, one of them must have signed the bundle */
    const char *events_path;
    pthread_t thread;
    bool has_thread;
    int result; /* of hashing the events file */
    struct sf_digest digest;
};

/* Begin on the events file; a large one is hashed on another core while the caller parses it. */
void sf_integrity_start(struct sf_integrity *integrity, const struct sf_run *run);

/* Add what is wrong. A bundle without integrity.json gives an issue of status 3. */
void sf_integrity_finish(struct sf_integrity *integrity, const struct sf_run *run,
                         struct sf_issues *issues);

/* Call it before the run is freed, whether the check began, finished or neither. */
void sf_integrity_release(struct sf_integrity *integrity);

bool sf_bundle_is_sealed(const struct sf_run *run);

#endif
