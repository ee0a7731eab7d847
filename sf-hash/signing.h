/* The key that --sign names. */
#ifndef SF_HASH_SIGNING_H
#define SF_HASH_SIGNING_H

#include "base/minisign.h"

/* Its password, if it has one, comes from SF_KEY_PASSWORD or else from the terminal. */
SF_MUST_USE int load_signing_key(struct sf_secret_key *key, const char *path, struct sf_err *err);

#endif
