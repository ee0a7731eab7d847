/* Character classes beyond ASCII. None depends on the user's locale. */
#ifndef SF_BASE_UNICODE_H
#define SF_BASE_UNICODE_H

#include "base/buf.h"

/* Python's str.isalnum and str.isspace, on which Stepfork's redaction rules rest. */
bool sf_unicode_is_alnum(uint32_t code);
bool sf_unicode_is_space(uint32_t code);

uint32_t sf_unicode_lower(uint32_t code);
struct sf_str sf_unicode_lowercase(struct sf_arena *arena, struct sf_str text);

/* Append `text` with whatever could steer a terminal, newlines included, written as an escape. */
void sf_put_printable(struct sf_buf *buf, struct sf_str text);

#endif
