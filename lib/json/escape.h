/* Undoing a string's escapes; shared by the parser and by sf_json_text. */
#ifndef SF_JSON_ESCAPE_H
#define SF_JSON_ESCAPE_H

#include "base/arena.h"

/* The UTF-16 unit of a whole \uXXXX at `at`, or -1. */
int32_t sf_json_unit_at(const char *at, const char *end);

/* Decode what the parser has accepted into `out`, which is as long. Returns the length. */
size_t sf_json_unescape(struct sf_str escaped, char *out);

#endif
