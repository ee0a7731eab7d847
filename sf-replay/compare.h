/* Holding a live value to a recorded one, with secrets counted as equal and never shown. */
#ifndef SF_REPLAY_COMPARE_H
#define SF_REPLAY_COMPARE_H

#include "redact/redact.h"

/*
 * The recorder may have learnt of a secret inside a call that a replay does not run. Where the
 * recording has a redaction and the live value a token, take that token for a secret.
 */
void learn_hidden_secrets(struct sf_redactor *redactor, const struct sf_json *recorded,
                          const struct sf_json *live);

bool values_agree(struct sf_redactor *redactor, struct sf_arena *arena,
                  const struct sf_json *recorded, const struct sf_json *live);

/* Where two values that do not agree first differ. All of it is fit to show. */
struct mismatch {
    struct sf_str path;       /* for jq */
    struct sf_str plain_path; /* as Stepfork writes it */
    struct sf_str expected, actual;
    struct sf_digest expected_fingerprint, actual_fingerprint;
};

struct mismatch find_mismatch(struct sf_redactor *redactor, struct sf_arena *arena,
                              const struct sf_json *recorded, const struct sf_json *live);

/* {"code","message","path"}: why a replay failed. */
SF_NEVER_NULL SF_PRINTF(3, 4) struct sf_json *divergence(struct sf_arena *arena, const char *code,
                                                         const char *format, ...);

/* Add the path, the excerpts and the fingerprints, and return `record`. */
struct sf_json *with_mismatch(struct sf_arena *arena, struct sf_json *record,
                              const struct mismatch *mismatch);

#endif
