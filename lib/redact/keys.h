/* Which keys mark their value as a secret. */
#ifndef SF_REDACT_KEYS_H
#define SF_REDACT_KEYS_H

#include "redact/redact.h"

enum sf_key_kind {
    SF_KEY_ORDINARY,
    SF_KEY_STEPFORK, /* on Stepfork's list: hides a value of any type */
    SF_KEY_SECRET,   /* added by the full level: hides text, not a flag, a count or a schema */
    SF_KEY_COOKIE,   /* added by the full level: hides text, lists and objects */
};

enum sf_key_kind sf_key_kind_of(struct sf_str key);

bool sf_key_hides(enum sf_redact_level level, struct sf_str key, const struct sf_json *value);

/* LIKE_THIS. */
bool sf_is_variable_name(struct sf_str key);

#endif
